/* `diagnose` as JSON. */
#ifndef TOOLS_JSON_DIAGNOSE_JSON_H
#define TOOLS_JSON_DIAGNOSE_JSON_H

#include "tools/view/diagnose_view.h"

/* `file` is what -o wrote, or NULL. */
json_t *diagnose_json(const struct diagnose_view *view, const char *file);

#endif
