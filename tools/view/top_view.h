/* The view of who owns the heap and who allocates, which `top` and `run` print. */
#ifndef TOOLS_VIEW_TOP_VIEW_H
#define TOOLS_VIEW_TOP_VIEW_H

#include "tools/cli/options.h"

#include <jansson.h>

struct top_extras {
    size_t usual_rows;
    const char *file;                /* where the profile was saved, for the JSON; may be NULL */
    const struct interval *interval; /* for allocation rates; may be NULL */
    json_t *parts;                   /* of a merged profile, else NULL; see parts.h */
};

void top_print(const struct profile *profile, const struct options *options, struct top_extras extras, FILE *out);

#endif
