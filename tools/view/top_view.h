/* The result of `top`: who owns the heap, and who allocates. */
#ifndef TOOLS_VIEW_TOP_VIEW_H
#define TOOLS_VIEW_TOP_VIEW_H

#include "tools/cli/options.h"
#include "tools/view/ranking.h"
#include "tools/view/subject.h"

struct top_view_extras {
    size_t usual_rows;               /* without -n */
    const struct interval *interval; /* for allocation rates; may be NULL */
    const struct fleet *fleet;       /* of a merged profile, else NULL */
};

/* The threads of one pool. */
struct top_view_thread {
    const struct group_row *sum;
    struct group_rows rows; /* a part of the ranking's */
    size_t shown;
};

struct top_view {
    struct subject subject;
    struct ranking ranking;
    struct top_view_thread *threads; /* with --by thread, the heaviest first */
    size_t thread_count, threads_shown;
    struct notes notes;
};

/* The arguments must outlast the view, here and in the other views. */
struct top_view top_view_open(const struct profile *profile, const struct options *options,
                              struct top_view_extras extras);
void top_view_close(struct top_view *view);

#endif
