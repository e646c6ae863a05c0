/* The ALLOC_SITES record: the estimates for each stack and class, as HPROF's own profiler would give them. */
#ifndef PROFILE_SNAPSHOT_ALLOC_SITES_H
#define PROFILE_SNAPSHOT_ALLOC_SITES_H

#include "profile/snapshot/encoder.h"

/* `live` is by origin. */
void snapshot_sites_write(struct snapshot_out *out, const struct estimate *live, bool gc_forced);

#endif
