/* The verdict on one site, and the units and limits that all judges of growth share. */
#ifndef PROFILE_LEAKS_LEAKS_ROW_H
#define PROFILE_LEAKS_LEAKS_ROW_H

#include "profile/query/group.h"

#define LEAKS_HOUR_MS 3600e3

enum {
    LEAKS_CURVE_POINTS = 24,
    LEAKS_SPAN_MIN_MS = 10000, /* growth that has lasted for less is never called a leak */
    LEAKS_KEPT_MS = 5000,      /* an object of this age was not just in use when the collection came */
};

/* In the order of the rows. */
enum leaks_verdict {
    LEAKS_GROWING,
    LEAKS_UNKNOWN,
    LEAKS_PLATEAU,
    LEAKS_CHURN,
};

struct leaks_rate {
    double bytes_per_hour; /* may be negative */
    double error;          /* half of a 95% interval */
};

struct leaks_row {
    struct group_row sums; /* a site and class. For a site that grows, `origin` is the one that grew most */
    enum leaks_verdict verdict;
    struct leaks_rate rate;   /* for an unknown site the apparent one, garbage in the old generation included */
    int64_t since_ms;         /* when it began to grow, or for a plateau to stay level; else the window's start */
    double unconfirmed_bytes; /* live bytes that have not met a collection of the old generation */
    double curve[LEAKS_CURVE_POINTS]; /* its bytes at even steps through the window */
    bool lacks_collection;            /* it is unknown for want of a later collection of the old generation */
    bool sparse; /* it is unknown because too few of its samples survive among its garbage; they show no growth */
};

/* Whether a row is unknown and may be growing, so that the answer can't be a no. */
bool leaks_is_suspect(const struct leaks_row *row);

/* "growing", "unknown", "plateau" or "churn". */
const char *leaks_verdict_name(enum leaks_verdict verdict);

#endif
