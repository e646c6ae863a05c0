/* `census` in a terminal. */
#ifndef TOOLS_TEXT_CENSUS_TEXT_H
#define TOOLS_TEXT_CENSUS_TEXT_H

#include "tools/view/census_view.h"

#include <stdio.h>

/* All of it, from the heading to the notes. */
void census_text_print(const struct census_view *view, FILE *out);

#endif
