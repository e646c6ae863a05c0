/*
 * The figures that a row of a ranking has. Each is defined once, with its title, its unit and its JSON keys, and a
 * renderer only lists the columns that it shows.
 */
#ifndef TOOLS_VIEW_COLUMN_H
#define TOOLS_VIEW_COLUMN_H

#include "tools/cli/units.h"
#include "tools/view/ranking.h"

struct column_figure {
    double value, error, objects;
    uint64_t samples;
    bool blank; /* it means nothing in this row, so a table shows a dash */
};

struct column {
    const char *title;
    struct column_figure (*measure)(const struct ranking *ranking, const struct group_row *row);
    struct words (*unit)(struct column_figure figure);
    const char *key, *error_key, *objects_key, *samples_key; /* each is NULL if JSON leaves that out */
};

extern const struct column column_live, column_young, column_allocated, column_samples, column_age, column_oldest;

/* These two are of what the ranking is sorted by. */
extern const struct column column_share, column_objects;

/* Needs a ranking with an interval. */
extern const struct column column_rate;

/* These need a ranking by garbage. */
extern const struct column column_garbage, column_deaths, column_lifetime, column_last_death;

/* The figure in its unit, blank or not. */
struct words column_words(const struct column *column, const struct ranking *ranking, const struct group_row *row);

#endif
