/* `diff` in a terminal. */
#ifndef TOOLS_TEXT_DIFF_TEXT_H
#define TOOLS_TEXT_DIFF_TEXT_H

#include "tools/view/diff_limit.h"

#include <stdio.h>

void diff_text_print(const struct diff_view *view, FILE *out);

/* Whose heaps are compared, and then the alarm. */
void diff_text_heading(const struct subject *before, const struct subject *after, FILE *out);

/* The lines under the sentence of --fail-over. */
void diff_text_grown(const struct diff_limit *limit, FILE *out);

#endif
