/* The figures of a row of `top`, as cells and as JSON keys. */
#ifndef TOOLS_VIEW_COLUMN_H
#define TOOLS_VIEW_COLUMN_H

#include "tools/view/ranking.h"

/* False when the view is sorted by allocation. */
bool top_rows_are_live(const struct view *view);

/* The columns before the names, with a NULL title after them. */
void top_rows_columns(const struct view *view, struct table_column columns[TABLE_COLUMNS_MAX]);

view_fill top_rows_fill;
view_keys top_rows_keys;

/* Sets alloc_bytes_per_second and its error, if the view has an interval. */
void top_rows_set_rate(json_t *object, const struct view *view, const struct group_row *row);

/* 120 ± 16 MiB/s. The view must have an interval. */
struct words top_rows_rate(const struct view *view, const struct group_row *row);

#endif
