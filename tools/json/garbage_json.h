/* `garbage --json`. */
#ifndef TOOLS_JSON_GARBAGE_JSON_H
#define TOOLS_JSON_GARBAGE_JSON_H

#include "tools/view/garbage_view.h"

json_t *garbage_json(const struct garbage_view *view);

#endif
