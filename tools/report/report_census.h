/* A census, and the change between two, in the page's data. types.js describes them. */
#ifndef TOOLS_REPORT_REPORT_CENSUS_H
#define TOOLS_REPORT_REPORT_CENSUS_H

#include "tools/view/census_diff_view.h"
#include "tools/view/census_view.h"

/* New objects, without their notes. The first has all rows, and marks those that the view shows. */
json_t *report_census(const struct census_view *view);
json_t *report_census_change(const struct census_diff_view *view);

#endif
