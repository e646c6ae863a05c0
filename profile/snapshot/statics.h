/*
 * The class heapsample.Snapshot, whose statics hold the facts and the tables. A number is a long. A text or a table is
 * a byte[], and those arrays follow the class in the order of its statics.
 */
#ifndef PROFILE_SNAPSHOT_STATICS_H
#define PROFILE_SNAPSHOT_STATICS_H

#include "profile/snapshot/sample_tables.h"

/* An array that a known static refers to. It holds one of the two. */
struct snapshot_awaited {
    uint64_t id;
    const struct fact *fact;
    const struct snapshot_table *table;
};

/* What a reader has learnt from the statics. Starts zeroed; the owner frees `awaited`. */
struct snapshot_statics {
    struct snapshot_awaited *awaited;
    size_t count, capacity;
    size_t arrived;
};

void snapshot_statics_write(struct snapshot_out *out);

/* Takes one static, and ignores it if its name is unknown. */
void snapshot_statics_take(struct snapshot_statics *statics, struct snapshot_in *in, struct snapshot_field field);

/* Reads or skips the elements of a byte[]. */
void snapshot_statics_read_array(struct snapshot_statics *statics, struct snapshot_in *in, uint64_t id, uint32_t size);

#endif
