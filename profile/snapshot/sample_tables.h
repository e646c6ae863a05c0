/*
 * The parts of a profile that only heapsample reads back, as tables of fixed-size rows. A new part is one more entry
 * in snapshot_tables: an older reader skips it, and it is empty in an older file.
 */
#ifndef PROFILE_SNAPSHOT_SAMPLE_TABLES_H
#define PROFILE_SNAPSHOT_SAMPLE_TABLES_H

#include "profile/snapshot/decoder.h"
#include "profile/snapshot/encoder.h"

struct snapshot_table {
    const char *name; /* of its static, so it never changes */
    uint32_t row_size;
    size_t (*count)(const struct profile *profile);
    void (*put)(struct snapshot_out *out, size_t row);
    void (*get)(struct snapshot_in *in); /* checks a row and adds it to the profile */
};

/* Ends with a NULL name. */
extern const struct snapshot_table snapshot_tables[];

/* Eight bytes that must not be negative. */
int64_t snapshot_get_count(struct snapshot_in *in);

/* A double that is neither negative nor absurdly large. */
double snapshot_get_sum(struct snapshot_in *in);

void snapshot_put_estimate(struct snapshot_out *out, const struct estimate *estimate);
struct estimate snapshot_get_estimate(struct snapshot_in *in);

/* Getting one checks all but its origin, and returns whether it is sound. */
void snapshot_put_death(struct snapshot_out *out, const struct heap_death *death);
bool snapshot_get_death(struct snapshot_in *in, struct heap_death *death);

/* A sample's row, which is also how an instance holds it. Getting one adds it to the samples, unless it is a filler. */
void snapshot_put_sample(struct snapshot_out *out, const struct heap_sample *sample);
void snapshot_get_sample(struct snapshot_in *in);

/* Checks the references between tables, once all have been read. */
void snapshot_tables_check(struct snapshot_in *in);

#endif
