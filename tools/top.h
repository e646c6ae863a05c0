/* The view of who owns the heap and who allocates, which `top` and `run` print. */
#ifndef TOOLS_TOP_H
#define TOOLS_TOP_H

#include "tools/options.h"

/* `file` is where the profile was saved, for the JSON; it may be NULL. */
void top_print(const struct profile *profile, const struct options *options, size_t usual_rows, const char *file,
               FILE *out);

#endif
