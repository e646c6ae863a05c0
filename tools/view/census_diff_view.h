/* The result of `diff --by holder`, of which a plain `diff` and `report` include the first rows. */
#ifndef TOOLS_VIEW_CENSUS_DIFF_VIEW_H
#define TOOLS_VIEW_CENSUS_DIFF_VIEW_H

#include "profile/census/census_diff.h"
#include "tools/notes/notes.h"
#include "tools/notes/path_words.h"

/* Zeroed if there is nothing to compare. */
struct census_diff_view {
    struct census_diff diff;
    size_t shown;            /* the first so many rows */
    struct census_sum other; /* the change that those leave */
    char *sentence;          /* the change in all */
    struct notes notes;
};

/* With `clear_only`, the rows end before one that has under 0.1% of the heap, or 1% of the first row's change. */
struct census_diff_view census_diff_view_open(const struct census *before, const struct census *after, size_t most_rows,
                                              bool clear_only);
void census_diff_view_close(struct census_diff_view *view);

/* The lines under a row: its direct memory, its error and its old path. The caller clears them. */
struct string_list census_diff_view_remarks(const struct census_diff_view *view, const struct census_diff_row *row,
                                            struct path_form form);

/* A new sentence that names the greatest change. */
char *census_diff_view_headline(const struct census_diff_view *view);

/* Whether the two are one census, as in two snapshots with none taken between them. */
bool census_diff_view_is_same(const struct census *before, const struct census *after);

#endif
