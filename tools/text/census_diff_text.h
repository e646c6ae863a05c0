/* The change by holder in a terminal. */
#ifndef TOOLS_TEXT_CENSUS_DIFF_TEXT_H
#define TOOLS_TEXT_CENSUS_DIFF_TEXT_H

#include "tools/view/census_diff_view.h"

#include <stdio.h>

/* `how_to_see_more` follows the count of the rows that are left out. */
void census_diff_text_print(const struct census_diff_view *view, bool whole_paths, const char *how_to_see_more,
                            FILE *out);

#endif
