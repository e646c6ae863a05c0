/* The result of `diff`: what grew and shrank from OLD to NEW. */
#ifndef TOOLS_VIEW_DIFF_VIEW_H
#define TOOLS_VIEW_DIFF_VIEW_H

#include "profile/query/diff.h"
#include "tools/view/census_diff_view.h"
#include "tools/view/subject.h"

struct diff_view_side {
    const struct profile *profile;
    struct subject subject;
};

struct diff_view {
    struct diff_view_side before, after;
    struct group_options grouping;
    struct diff_rows rows;
    size_t shown;   /* the first so many rows */
    bool any_moved; /* of those */
    struct notes notes;
    struct census_diff_view by_holder; /* if each side has a census of its own, and all live bytes are compared */
};

/* What a row is called on one side. Where it sums several generated names, a star stands for their numbers. */
struct diff_view_name {
    const struct profile *profile;
    uint32_t origin;
    char class_name[SYMTAB_TEXT_MAX + 1];
    char site[SITE_TEXT_SIZE];
};

struct diff_view diff_view_open(const struct profile *before, const struct profile *after,
                                struct group_options grouping, size_t most_rows);
void diff_view_close(struct diff_view *view);

/* The change of all rows together, and whether that is within its error. The caller frees it. */
char *diff_view_total(const struct diff_view *view);

/* The row must be in that side; `row->in_after` gives its usual name. */
struct diff_view_name diff_view_name(const struct diff_view *view, const struct diff_row *row, bool after);

#endif
