/* Works out what holds a heap. It calls no malloc, takes no lock and starts no thread, so a forked child may run it. */
#ifndef AGENT_CENSUS_CENSUS_H
#define AGENT_CENSUS_CENSUS_H

#include "agent/census/job.h"

/* Sets the totals, `unread` and `walk_bytes` in `end`, and gives back all its memory. */
enum census_outcome census_take(const struct census_job *job, struct wire_census_end *end);

#endif
