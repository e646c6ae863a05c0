/* The rows of a view: a profile's origins, summed by site, stack or class, and sorted. */
#ifndef PROFILE_GROUP_H
#define PROFILE_GROUP_H

#include "profile/profile.h"

enum group_by {
    GROUP_BY_SITE,  /* and class */
    GROUP_BY_STACK, /* and class */
    GROUP_BY_CLASS,
};

/* What puts a row first. Equal rows are sorted by allocated bytes. */
enum group_order {
    GROUP_LIVE,
    GROUP_ALLOCATED,
    GROUP_HELD,     /* live and young together */
    GROUP_RECENT,   /* bytes in that garbage store; rows with none are left out */
    GROUP_FREQUENT, /* the same */
};

struct group_options {
    enum group_by by;
    enum group_order order;
    const char *app;    /* as for site_text */
    const char *filter; /* unless NULL, only origins with this text in a frame or in their class count */
};

struct group_row {
    uint32_t origin; /* its heaviest, by the order */
    struct estimate live, young, allocated;
    struct estimate basis; /* for the errors of `live` and `young`; see estimate_basis */
    /* Of the live samples at facts.time_ms, and 0 with none: the mean, weighted by bytes, and the greatest. */
    double age_ms, oldest_ms;
    /* These three are filled only when the order is that of a garbage store. */
    struct estimate garbage; /* `samples` counts the store's entries */
    double lifetime_ms;      /* from birth until found dead: the mean, weighted by bytes */
    int64_t last_death_ms;
};

struct group_rows {
    struct group_row *items; /* the caller frees it */
    size_t count;
};

struct group_rows group_profile(const struct profile *profile, struct group_options options);

/* A flag for each origin: whether a frame of its stack or its class has `text`, which may be NULL. The caller frees. */
bool *group_filter(const struct profile *profile, const char *text);

/* Adds all of `part` to `row`, but for its origin and its basis. */
void group_merge(struct group_row *row, const struct group_row *part);

/* All samples behind a row. A reset clears the totals and leaves what is live, so either may have more. */
uint64_t group_samples(const struct group_row *row);

#endif
