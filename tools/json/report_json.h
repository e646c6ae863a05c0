/* What `report --json` prints once the page is written. */
#ifndef TOOLS_JSON_REPORT_JSON_H
#define TOOLS_JSON_REPORT_JSON_H

#include "tools/view/report_view.h"

json_t *report_json(const struct report_view *view, const char *file);

#endif
