/* A search for holders in a terminal. */
#ifndef TOOLS_TEXT_HOLDERS_TEXT_H
#define TOOLS_TEXT_HOLDERS_TEXT_H

#include "tools/view/holders_view.h"

#include <stdio.h>

/* The view must have a search. Each site shows at most `most_chains`. */
void holders_text_print(const struct holders_view *view, size_t most_chains, FILE *out);

#endif
