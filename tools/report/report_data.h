/* All that the page shows, as `PageData` in page/types.js. Figures come in words, but for those that the page sums. */
#ifndef TOOLS_REPORT_REPORT_DATA_H
#define TOOLS_REPORT_REPORT_DATA_H

#include "tools/view/report_view.h"

/* The caller owns the result. */
json_t *report_data(const struct report_view *view);

#endif
