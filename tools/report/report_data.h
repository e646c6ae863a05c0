/* All that the report shows, as `PageData` in report/types.js. The caller owns the results. */
#ifndef TOOLS_REPORT_REPORT_DATA_H
#define TOOLS_REPORT_REPORT_DATA_H

#include "tools/cli/options.h"

#include <jansson.h>

json_t *report_data(const struct profile *profile, const struct options *options);

json_t *report_data_compared(const struct profile *before, const struct profile *after, const struct options *options);

/* `parts` has been through report_parts_judge. */
json_t *report_data_merged(const struct profile *sum, json_t *parts, const struct options *options);

#endif
