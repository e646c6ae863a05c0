/* The view of which sites grow, which `leaks` and `run` print. */
#ifndef TOOLS_VIEW_LEAKS_VIEW_H
#define TOOLS_VIEW_LEAKS_VIEW_H

#include "profile/leaks/leaks.h"
#include "tools/cli/options.h"

/* Each judges the profile as the options say, and returns the exit status that --fail-on-growth asks for. */
int leaks_view_print(const struct profile *profile, const struct options *options, FILE *out);

/* To follow another view: the verdict with --fail-on-growth, else only the sentence, and that only if a site grows. */
int leaks_view_append(const struct profile *profile, const struct options *options, FILE *out);

/* What the reader must know to trust the verdicts, besides the notes of every view. */
void leaks_view_print_notes(const struct profile *profile, const struct leaks *leaks, FILE *out);

#endif
