/* `diff --json`. */
#ifndef TOOLS_JSON_DIFF_JSON_H
#define TOOLS_JSON_DIFF_JSON_H

#include "tools/view/diff_view.h"

json_t *diff_json(const struct diff_view *view);

#endif
