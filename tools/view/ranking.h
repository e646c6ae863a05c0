/* A profile's rows as the options ask for them: grouped, filtered, sorted and cut to length. */
#ifndef TOOLS_VIEW_RANKING_H
#define TOOLS_VIEW_RANKING_H

#include "profile/query/group_named.h"
#include "tools/notes/notes.h"

#define RANKING_CUT "(cut at the agent's depth)" /* in place of a stack's outer frames */

struct ranking {
    const struct profile *profile;
    struct group_options grouping;
    struct group_rows rows;
    struct group_named named;        /* by method or by thread */
    struct group_row whole, matched; /* the sums of all origins, and of those that the filter keeps */
    size_t shown;                    /* the first so many rows */
};

struct ranking ranking_open(const struct profile *profile, struct group_options grouping, size_t most_rows);
void ranking_close(struct ranking *ranking);

/* False when it is sorted by allocation or by garbage. */
bool ranking_is_by_live(const struct ranking *ranking);

/* Writes the row's site, or its method, and returns its class. */
const char *ranking_site(const struct ranking *ranking, const struct group_row *row, char site[SITE_TEXT_SIZE]);

/* The row's method or thread, in a ranking by one of those. */
const char *ranking_name(const struct ranking *ranking, const struct group_row *row);

/* Adds notes on stacks that were cut, and on prefixes of --app that match nothing. */
void ranking_add_notes(struct notes *notes, const struct ranking *ranking);

/* Only the latter. `app` is as for site_text. */
void ranking_add_app_notes(struct notes *notes, const struct profile *profile, const char *app);

#endif
