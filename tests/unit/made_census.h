/* A census that a test writes down as paths. */
#ifndef TESTS_UNIT_MADE_CENSUS_H
#define TESTS_UNIT_MADE_CENSUS_H

#include "profile/model/census.h"

/*
 * A path has spaces between its links. The first is a static field, "[]" is an element, "~" opens a soft reference's
 * referent, "NAME@THREAD" is a local variable of that method, and any other is a field.
 */

/* The node at the path's end. It and those above it are added if they are new, with one instance each. */
uint32_t made_census_node(struct census *census, const char *path);

/* Puts objects of 100 bytes each at the path's end, and returns that node. */
struct census_node *made_census_put(struct census *census, const char *path, uint64_t bytes);

/* Adds a row that ends at `holder` and then `more`, which may be "". It has the bytes that are under the holder now. */
struct wire_census_row *made_census_row(struct census *census, const char *holder, const char *more);

/* The id of a class, which is added if it is new. */
uint32_t made_census_class(struct census *census, const char *name);

#endif
