/* The page's tables, as `TableData` in page/types.js. The caller owns the results. */
#ifndef TOOLS_REPORT_REPORT_TABLES_H
#define TOOLS_REPORT_REPORT_TABLES_H

#include "tools/report/report_stacks.h"
#include "tools/view/report_view.h"

json_t *report_tables_sites(struct report_stacks *stacks, const struct report_view *view);
json_t *report_tables_garbage(struct report_stacks *stacks, const struct ranking *ranking);
json_t *report_tables_changes(struct report_stacks *stacks, const struct diff_view *view);

#endif
