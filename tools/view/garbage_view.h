/* The result of `garbage`: what dies most, or what died last. */
#ifndef TOOLS_VIEW_GARBAGE_VIEW_H
#define TOOLS_VIEW_GARBAGE_VIEW_H

#include "tools/cli/options.h"
#include "tools/view/ranking.h"
#include "tools/view/subject.h"

struct garbage_view {
    struct subject subject;
    struct ranking ranking; /* its order names the store */
    struct notes notes;
};

struct garbage_view garbage_view_open(const struct profile *profile, const struct options *options);
void garbage_view_close(struct garbage_view *view);

#endif
