/*
 * The class heapsample.Snapshot, whose statics hold the facts and the tables. A number is a long. A text or a table is
 * a byte[], and those arrays follow the class in the order of its statics.
 */
#ifndef PROFILE_SNAPSHOT_STATICS_H
#define PROFILE_SNAPSHOT_STATICS_H

#include "profile/snapshot/row.h"

/* An array that a known static refers to. It holds one of the two. */
struct statics_awaited {
    uint64_t id;
    const struct fact *fact;
    const struct row_table *table;
};

/* What a reader has learnt from the statics. Starts zeroed; the owner frees `awaited`. */
struct statics {
    struct statics_awaited *awaited;
    size_t count, capacity;
    size_t arrived;
};

void statics_write(struct encoder *out, const struct profile *profile);

/* Takes one static, and ignores it if its name is unknown. */
void statics_take(struct statics *statics, struct decoder *in, struct profile *profile, struct encoder_field field);

/* Reads or skips the elements of a byte[]. */
void statics_read_array(struct statics *statics, struct decoder *in, struct profile *profile, uint64_t id,
                        uint32_t size);

#endif
