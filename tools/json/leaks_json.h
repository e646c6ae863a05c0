/* `leaks --json`. */
#ifndef TOOLS_JSON_LEAKS_JSON_H
#define TOOLS_JSON_LEAKS_JSON_H

#include "tools/view/leaks_view.h"

json_t *leaks_json(const struct leaks_view *view);

/* A verdict without its rows. `sentence` has the alarm first. */
json_t *leaks_json_verdict(const struct verdict *verdict, const char *sentence);

#endif
