/* Sizes, changes and rates on the page. None is given with an error as large as itself; page/units.js does alike. */
#ifndef TOOLS_REPORT_REPORT_FIGURES_H
#define TOOLS_REPORT_REPORT_FIGURES_H

#include "profile/leaks/leaks_row.h"
#include "tools/view/column.h"

#define REPORT_FIGURES_BLANK "–"

/* 120 ± 16 MiB, or "at most 2.0 MiB" */
struct words report_figures_sum(const struct estimate *sum, const struct estimate *basis);
struct words report_figures_total(struct summary_total total);
struct words report_figures_column(const struct column *column, struct column_figure figure);

/* +120 ± 16 MiB, or "within ± 16 MiB" */
struct words report_figures_change(double bytes, double error);

/* The same, and "a minute" or what else fits the window. */
struct words report_figures_rate(struct leaks_rate rate, double window_ms);

#endif
