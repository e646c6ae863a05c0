/* `leaks` in a terminal. */
#ifndef TOOLS_TEXT_LEAKS_TEXT_H
#define TOOLS_TEXT_LEAKS_TEXT_H

#include "tools/view/leaks_view.h"

void leaks_text_print(const struct leaks_view *view, FILE *out);

/* To follow another view. The verdict and its findings; nothing for too brief a run, unless it was `asked` for. */
void leaks_text_append(const struct leaks_view *view, bool asked, FILE *out);

#endif
