/* The result of `leaks`: the findings, and on request the verdict on each site. */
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
    struct notes verdict_notes, notes; /* without the table, only those that bear on the verdict */

    bool has_table;
    size_t shown;                /* the first so many of the verdict's rows */
    struct holders_view holders; /* none with --filter, since a search covers whole sites */
};

struct leaks_view leaks_view_open(const struct profile *profile, const struct options *options,
                                  enum verdict_asker asker);
void leaks_view_close(struct leaks_view *view);

#endif
