/* `leaks` in a terminal. */
#ifndef TOOLS_TEXT_LEAKS_TEXT_H
#define TOOLS_TEXT_LEAKS_TEXT_H

#include "tools/view/leaks_view.h"

void leaks_text_print(const struct leaks_view *view, FILE *out);

/* To follow another view. If it was `asked` for, the verdict and the growing rows; else a sentence if a site grows. */
void leaks_text_append(const struct leaks_view *view, bool asked, FILE *out);

#endif
