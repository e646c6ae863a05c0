/* `list` in a terminal. */
#ifndef TOOLS_TEXT_LIST_TEXT_H
#define TOOLS_TEXT_LIST_TEXT_H

#include "tools/client/client.h"

#include <stdio.h>

/* A table of the JVMs and one of the incidents, each only if it has rows. */
void list_text_print(const struct client_list *list, FILE *out);

/* A new string that names its pod and container, or NULL if neither is known. */
char *list_text_place(const struct jvm_info *facts);

#endif
