/* The view of `diff`. */
#ifndef TOOLS_VIEW_DIFF_VIEW_H
#define TOOLS_VIEW_DIFF_VIEW_H

#include "profile/query/diff.h"
#include "tools/cli/options.h"

/* As text, or with --json as JSON. `options` has the two targets. */
void changes_print(const struct profile *before, const struct profile *after, const struct options *options, FILE *out);

/* What the reader must know to trust rows of live bytes. */
void changes_print_notes(const struct profile *before, const struct profile *after, const struct diff_rows *rows,
                         FILE *out);

#endif
