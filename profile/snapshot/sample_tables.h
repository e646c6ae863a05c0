/* The tables of the heap's samples: origins, young samples and garbage. Live samples are instances; see heap_dump.h. */
#ifndef PROFILE_SNAPSHOT_SAMPLE_TABLES_H
#define PROFILE_SNAPSHOT_SAMPLE_TABLES_H

#include "profile/snapshot/row.h"

extern const struct row_table sample_tables[];

/* Getting one checks all but its origin, and returns whether it is sound. */
void sample_tables_put_death(struct encoder *out, const struct heap_death *death);
bool sample_tables_get_death(struct decoder *in, struct profile *profile, struct heap_death *death);

/* A sample's row, which is also how an instance holds it. Getting one adds it to the samples, unless it is a filler. */
void sample_tables_put_sample(struct encoder *out, const struct heap_sample *sample);
void sample_tables_get_sample(struct decoder *in, struct profile *profile);

/* Checks the references between tables, once all have been read. */
void sample_tables_check(struct decoder *in, const struct profile *profile);

#endif
