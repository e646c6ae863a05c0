/* `list --json`. */
#ifndef TOOLS_JSON_LIST_JSON_H
#define TOOLS_JSON_LIST_JSON_H

#include "tools/client/client.h"

json_t *list_json(const struct client_list *list);

#endif
