/* `top --json`. */
#ifndef TOOLS_JSON_TOP_JSON_H
#define TOOLS_JSON_TOP_JSON_H

#include "tools/view/top_view.h"

/* `file` is where the profile was saved, or NULL. */
json_t *top_json(const struct top_view *view, const char *file);

#endif
