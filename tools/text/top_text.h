/* `top` in a terminal. */
#ifndef TOOLS_TEXT_TOP_TEXT_H
#define TOOLS_TEXT_TOP_TEXT_H

#include "tools/view/top_view.h"

void top_text_print(const struct top_view *view, FILE *out);

#endif
