/* What the text and the page say under a row of a census. */
#ifndef TOOLS_VIEW_CENSUS_REMARKS_H
#define TOOLS_VIEW_CENSUS_REMARKS_H

#include "tools/notes/path_words.h"

/*
 * A line each: its objects and what it retains, how they are spread, and who else holds them. The caller clears them.
 * Paths in them are shortened to `form`. Unless `thorough`, there is only the first.
 */
struct string_list census_remarks_on(const struct census *census, const struct wire_census_row *row, bool thorough,
                                     struct path_form form);

#endif
