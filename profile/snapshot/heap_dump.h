/* The heap that viewers show: a class for each site, an instance for each live sample, a thread for each big stack. */
#ifndef PROFILE_SNAPSHOT_HEAP_DUMP_H
#define PROFILE_SNAPSHOT_HEAP_DUMP_H

#include "profile/snapshot/encoder.h"
#include "profile/snapshot/heap_plan.h"

void heap_dump_write(struct encoder *out, const struct profile *profile, const struct heap_plan *plan);

#endif
