/* Which sites a search for holders is about. */
#ifndef PROFILE_HOLDERS_HOLDERS_SITES_H
#define PROFILE_HOLDERS_HOLDERS_SITES_H

#include "profile/query/group.h"

struct holders_question {
    const char *site; /* a site, or a part that only one has; NULL for the growing ones, else the largest */
    const char *app;  /* as for site_text */
};

/* Whether young samples stand for live ones, since no collection has run. */
bool holders_sites_take_young(const struct profile *profile);

/* Returns NULL if the question names one site or none, else a sentence that lists candidates. The caller frees it. */
char *holders_sites_check(const struct profile *profile, struct holders_question question);

/*
 * At most HOLDERS_SITES_MAX rows by site and class, whose `live` has all the samples that may be drawn. Without any it
 * sets `*error`, a sentence. The caller frees both.
 */
struct group_rows holders_sites_choose(const struct profile *profile, struct holders_question question, char **error);

#endif
