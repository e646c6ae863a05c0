/* `diff --json`. */
#ifndef TOOLS_JSON_DIFF_JSON_H
#define TOOLS_JSON_DIFF_JSON_H

#include "tools/view/diff_limit.h"

json_t *diff_json(const struct diff_view *view);

/* The value of "fail_over". */
json_t *diff_json_limit(const struct diff_limit *limit);

#endif
