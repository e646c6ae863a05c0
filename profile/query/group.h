/* The rows of a view: a profile's origins, summed by site, stack or class, and sorted. */
#ifndef PROFILE_QUERY_GROUP_H
#define PROFILE_QUERY_GROUP_H

#include "profile/query/interval.h"

enum group_by {
    GROUP_BY_SITE,  /* and class */
    GROUP_BY_STACK, /* and class */
    GROUP_BY_CLASS,
    GROUP_BY_METHOD, /* these two are for group_named.h */
    GROUP_BY_THREAD,
};

/* What puts a row first. Equal rows are sorted by allocated bytes. */
enum group_order {
    GROUP_LIVE,
    GROUP_ALLOCATED,
    GROUP_HELD,     /* live and young together */
    GROUP_LATELY,   /* allocated in the options' interval */
    GROUP_RECENT,   /* bytes in that garbage store; rows with none are left out */
    GROUP_FREQUENT, /* the same */
};

struct group_options {
    enum group_by by;
    enum group_order order;
    const char *app;                 /* as for site_text */
    const char *filter;              /* unless NULL, only origins with this text in a frame or in their class count */
    const struct interval *interval; /* may be NULL */
};

struct group_row {
    uint32_t origin; /* its heaviest, by the order */
    uint32_t name;   /* of its method or thread in a struct group_named, else 0 */
    struct estimate live, young, allocated;
    struct estimate lately; /* allocated in the options' interval */
    struct estimate basis;  /* for the errors of `live` and `young`; see estimate_basis */
    /* Of the live samples at the last collection, or 0: the mean, weighted by bytes, and the greatest. */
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

/* The sum of rows, whose `origin` means nothing. */
struct group_row group_sum(const struct profile *profile, struct group_rows rows);

/* The estimate that an order looks at first; for GROUP_HELD, a sum. */
struct estimate group_measure(const struct group_row *row, enum group_order order);

/*
 * The steps of group_profile, for rows of other kinds. A part is a row of one origin and one name. group_parts takes
 * over their array.
 */
void group_add_sample(struct group_row *row, const struct profile *profile, const struct heap_sample *sample);
struct group_rows group_parts(const struct profile *profile, struct group_options options, struct group_rows parts);

/* All samples behind a row. A reset clears the totals and leaves what is live, so either may have more. */
uint64_t group_samples(const struct group_row *row);

#endif
