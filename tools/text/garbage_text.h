/* `garbage` in a terminal. */
#ifndef TOOLS_TEXT_GARBAGE_TEXT_H
#define TOOLS_TEXT_GARBAGE_TEXT_H

#include "tools/view/garbage_view.h"

void garbage_text_print(const struct garbage_view *view, FILE *out);

#endif
