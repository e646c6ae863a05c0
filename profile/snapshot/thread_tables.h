/* The snapshot's table of allocation totals by thread and origin. It follows the table of origins. */
#ifndef PROFILE_SNAPSHOT_THREAD_TABLES_H
#define PROFILE_SNAPSHOT_THREAD_TABLES_H

#include "profile/snapshot/sample_tables.h"

enum {
    SNAPSHOT_THREAD_TOTAL_SIZE = 8 + SNAPSHOT_ESTIMATE_SIZE
};

size_t snapshot_threads_count(const struct profile *profile);
void snapshot_threads_put(struct snapshot_out *out, size_t row);
void snapshot_threads_get(struct snapshot_in *in);

#endif
