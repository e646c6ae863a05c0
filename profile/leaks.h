/* Whether the heap leaks, and where: a verdict for each site. docs/verdicts.md has the rules. */
#ifndef PROFILE_LEAKS_H
#define PROFILE_LEAKS_H

#include "profile/group.h"

#define LEAKS_HOUR_MS 3600e3

enum {
    LEAKS_CURVE_POINTS = 24,
    LEAKS_SPAN_MIN_MS = 10000, /* growth that has lasted for less is never called a leak */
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
};

/* What the data as a whole allows us to say. */
enum leaks_answer {
    LEAKS_FOUND,       /* the first row is growing */
    LEAKS_NONE,        /* no site grows */
    LEAKS_TOO_SHORT,   /* the window is shorter than LEAKS_SPAN_MIN_MS */
    LEAKS_NO_SAMPLES,  /* nothing was sampled */
    LEAKS_UNCONFIRMED, /* the old generation was not collected in the window, or not since the first row rose */
    LEAKS_STOPPED,     /* sampling is off, so growth would not be seen */
    LEAKS_TOO_FEW,     /* the first row may be growing, but too little or too briefly to tell */
};

struct leaks_options {
    int64_t window_ms;  /* how far back from the JVM's last report to look; 0 for all that is known */
    const char *filter; /* unless NULL, only sites with an origin that group_options.filter would keep */
};

struct leaks {
    enum leaks_answer answer;
    struct leaks_row
        *rows; /* by verdict; growing and unknown ones by rate, plateaus by live bytes, churn by allocation */
    size_t count, growing;
    int64_t from_ms, to_ms;    /* the window */
    struct leaks_rate growth;  /* of all growing sites together */
    double full_in_ms;         /* from `to_ms` until the heap is full at that rate; negative when nothing grows */
    struct leaks_rate outside; /* how fast the process grows beyond its Java heap; 0 unless it clearly does */
};

struct leaks leaks_judge(const struct profile *profile, struct leaks_options options);
void leaks_free(struct leaks *leaks);

/* "growing", "unknown", "plateau" or "churn". */
const char *leaks_verdict_name(enum leaks_verdict verdict);

#endif
