/* The result of `census`: what held the whole heap at one moment, by holder or by class. */
#ifndef TOOLS_VIEW_CENSUS_VIEW_H
#define TOOLS_VIEW_CENSUS_VIEW_H

#include "profile/census/census_loaders.h"
#include "tools/view/subject.h"

/* As `most_rows`, and so as the usual rows of options_most_rows: those that matter, and no more than fit a screen. */
#define CENSUS_VIEW_SCREEN (SIZE_MAX - 1)

struct census_view_options {
    bool by_class;
    size_t most_rows;
    bool whole_paths; /* text leaves no links out; JSON never does */
};

/* Rows that are strongly held, or those that are softly held. */
struct census_view_rows {
    const struct wire_census_row *items[WIRE_CENSUS_ROWS_MAX]; /* those that are shown, heaviest first */
    size_t count;
    size_t hidden;
    uint64_t bytes, other_bytes; /* of all such objects, and of those that no shown row has */
};

struct census_view {
    struct subject subject;
    const struct census *census;
    struct census_view_options options;
    struct census_view_rows strong, soft; /* none are shown by class */
    size_t classes_shown;                 /* from class 1; none by holder */
    uint64_t other_class_bytes;
    struct census_loaders loaders;
    uint64_t unexplained_bytes; /* in use, and not reached: garbage, or held where the census can't see */
    char *sentence;             /* the totals, the time and the pause */
    struct notes notes;
};

/* The census is one of the profile's, and both must outlast the view. */
struct census_view census_view_open(const struct profile *profile, const struct census *census,
                                    struct census_view_options options);
void census_view_close(struct census_view *view);

/* Whether a row has enough of the heap to be worth several lines of a screen. */
bool census_view_is_heavy(const struct census_view *view, const struct wire_census_row *row);

/* Whether a person should look at these loaders: there are several, and not because of reflection. */
bool census_view_is_notable(const struct census_loader_class *class);

/* A new sentence that names the heaviest holder. */
char *census_view_headline(const struct census_view *view);

#endif
