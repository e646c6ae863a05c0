/* The view of what holds a site's objects, which `holders` prints and `leaks` and `report` include. */
#ifndef TOOLS_VIEW_HOLDERS_VIEW_H
#define TOOLS_VIEW_HOLDERS_VIEW_H

#include "profile/model/holders.h"
#include "tools/cli/options.h"

#include <jansson.h>

/* The whole view of a profile that has a result. */
void holders_view_print(const struct profile *profile, const struct options *options, FILE *out);

/* To follow another view: the main chains of the last result, and its time. Nothing without one. */
void holders_view_append(const struct profile *profile, FILE *out);

/* Sets "holders" in another view's JSON to the last result, or to null. */
void holders_view_annotate(json_t *json, const struct profile *profile);

/* "paused the JVM 3 times, ...", as a new string. */
char *holders_view_pauses(const struct holders *holders);

/* What the reader must know to trust the chains, as notes. */
void holders_view_print_notes(const struct holders *holders, FILE *out);

#endif
