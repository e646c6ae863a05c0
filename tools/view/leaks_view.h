/* The result of `leaks`: which sites grow. */
#ifndef TOOLS_VIEW_LEAKS_VIEW_H
#define TOOLS_VIEW_LEAKS_VIEW_H

#include "tools/cli/options.h"
#include "tools/view/holders_view.h"
#include "tools/view/subject.h"
#include "tools/view/verdict.h"

struct leaks_view {
    const struct profile *profile;
    const char *app;
    struct subject subject;
    struct verdict verdict;
    size_t shown; /* the first so many of its rows */
    struct notes verdict_notes, notes;
    struct holders_view holders; /* none with --filter, since a search covers whole sites */
    bool can_search;             /* a site grows, and `holders` has yet to be asked why */
};

/* `running` says that the profile is of a JVM that can be told things. */
struct leaks_view leaks_view_open(const struct profile *profile, const struct options *options, bool running);
void leaks_view_close(struct leaks_view *view);

#endif
