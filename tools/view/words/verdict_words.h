/* The sentences of a verdict: the answer, or why there is none and the one command that would give it. */
#ifndef TOOLS_VIEW_WORDS_VERDICT_WORDS_H
#define TOOLS_VIEW_WORDS_VERDICT_WORDS_H

#include "tools/view/finding_view.h"

/* Who asks, which decides what can be done when the data can't tell. */
enum verdict_asker {
    VERDICT_SAVED,   /* of a file or an ended JVM, or for a page that is read later */
    VERDICT_RUNNING, /* of a JVM that a daemon has */
    VERDICT_WATCHED, /* `diagnose`, which has taken censuses and may have had no daemon */
};

struct verdict_words_case {
    const struct profile *profile;
    const struct leaks *leaks;
    const struct finding_views *findings;
    const char *app;
    enum verdict_asker asker;
    bool left_alone; /* the asker was told to take no census */
};

/* New strings. The second says where to look when the process grows outside its heap, and is else NULL. */
char *verdict_words_answer(const struct verdict_words_case *of);
char *verdict_words_outside(const struct verdict_words_case *of);

#endif
