/* The page's tables, as `TableData` in page/types.js. The caller owns the results. */
#ifndef TOOLS_REPORT_REPORT_TABLES_H
#define TOOLS_REPORT_REPORT_TABLES_H

#include "tools/cli/units.h"
#include "tools/report/report_stacks.h"
#include "tools/view/report_view.h"

#define REPORT_TABLES_BLANK "–"

json_t *report_tables_sites(struct report_stacks *stacks, const struct report_view *view);
json_t *report_tables_garbage(struct report_stacks *stacks, const struct ranking *ranking);
json_t *report_tables_changes(struct report_stacks *stacks, const struct diff_view *view);

/* A site's growth, as `Leak`. `jvms` is 0 unless it is a sum. */
json_t *report_tables_leak(const struct leaks_row *row, size_t jvms);

/* +120 ± 16 MiB/h */
struct words report_tables_rate(struct leaks_rate rate);

#endif
