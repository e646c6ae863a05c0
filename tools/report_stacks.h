/* The stacks of the report's flame graphs, as `Stacks` in report/types.js. The caller owns the results. */
#ifndef TOOLS_REPORT_STACKS_H
#define TOOLS_REPORT_STACKS_H

#include "profile/profile.h"

#include <jansson.h>

json_t *report_stacks(const struct profile *profile);

json_t *report_stacks_compared(const struct profile *before, const struct profile *after);

#endif
