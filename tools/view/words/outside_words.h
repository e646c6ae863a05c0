/* What finding_words.h says of a finding outside the heap. Each `char *` is a new string. */
#ifndef TOOLS_VIEW_WORDS_OUTSIDE_WORDS_H
#define TOOLS_VIEW_WORDS_OUTSIDE_WORDS_H

#include "tools/view/finding_view.h"

/* "Leak of direct memory", or "Unconfirmed growth of class loaders" */
const char *outside_words_kind(const struct finding_view *finding);

/* "direct memory", or "class loaders" */
const char *outside_words_what(const struct finding_view *finding);

char *outside_words_size(const struct finding_view *finding);

/* Reads on after the site: "leaks 188 ± 19 MiB a minute of direct memory" */
char *outside_words_deed(const struct finding_view *finding);

/* Ends that sentence with the time until its limit, if it has one. */
char *outside_words_outlook(const struct finding_view *finding);

/* These two take a finding of any kind. The first is what its line does, such as "allocates" or "starts". */
const char *outside_words_verb(const struct finding_view *finding);

/* How to get the line, how far to trust it, or what to do; NULL if there is nothing to add. */
char *outside_words_advice(const struct finding_view *finding);

#endif
