/* What the text and the page say under a row of a census. */
#ifndef TOOLS_VIEW_CENSUS_REMARKS_H
#define TOOLS_VIEW_CENSUS_REMARKS_H

#include "profile/model/census.h"
#include "profile/util/string_list.h"

/*
 * A line each: its objects and what it retains, how they are spread, and who else holds them. The caller clears them.
 * Paths in them are shortened to `path_width`. Unless `thorough`, the spread is left out.
 */
struct string_list census_remarks_on(const struct census *census, const struct wire_census_row *row, bool thorough,
                                     size_t path_width);

#endif
