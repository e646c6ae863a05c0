/* The report's chart, as `Timeline` in page/types.js. */
#ifndef TOOLS_REPORT_REPORT_HISTORY_H
#define TOOLS_REPORT_REPORT_HISTORY_H

#include "profile/leaks/leaks.h"

#include <jansson.h>

/* The points from `from_ms` on, with a series for each of a few sites: the growing ones, and then the largest. */
json_t *report_history(const struct profile *profile, const struct leaks *leaks, int64_t from_ms);

/* The parts of the resident size over the same time. */
json_t *report_history_memory(const struct profile *profile, int64_t from_ms);

#endif
