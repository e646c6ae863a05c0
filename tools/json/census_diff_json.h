/* The change by holder as JSON. */
#ifndef TOOLS_JSON_CENSUS_DIFF_JSON_H
#define TOOLS_JSON_CENSUS_DIFF_JSON_H

#include "tools/view/census_diff_view.h"

/* A new object with "old_census", "census", "change", "rows" and "other_bytes_change". */
json_t *census_diff_json(const struct census_diff_view *view);

#endif
