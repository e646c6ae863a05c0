/* One leak as a person would count it: one thing to fix, however many sites it has. */
#ifndef PROFILE_LEAKS_FINDING_H
#define PROFILE_LEAKS_FINDING_H

#include "profile/leaks/growth.h"
#include "profile/leaks/leaks_row.h"

#define FINDING_NO_ORIGIN UINT32_MAX

enum finding_shape {
    FINDING_PILE,    /* its objects stay */
    FINDING_BACKLOG, /* they die in the end, but more come than go */
    FINDING_ARRAY,   /* one array, which is copied as it grows */
};

enum finding_kind {
    FINDING_HEAP,
    FINDING_DIRECT,
    FINDING_NATIVE,
    FINDING_CLASSES,
    FINDING_THREADS,
    FINDING_KINDS
};

enum finding_limit {
    FINDING_NO_LIMIT,
    FINDING_HEAP_LIMIT,
    FINDING_DIRECT_LIMIT,
    FINDING_METASPACE_LIMIT,
    FINDING_CONTAINER_LIMIT,
};

struct finding {
    enum finding_kind kind;
    bool confirmed; /* false while the growth may still be garbage */
    enum finding_shape shape;
    uint32_t origin;      /* of the stack that grows most, or FINDING_NO_ORIGIN if it has no sample */
    uint32_t holder, end; /* nodes of the latest census, as in its rows; 0 where no holder is known */
    size_t origins;       /* how many have a sample in it */
    double bytes;         /* what it holds now */
    double bytes_error;   /* 0 where a census has counted them */
    struct leaks_rate rate;
    bool exact; /* the rate is that between censuses */
    int64_t since_ms;
    int64_t stopped_ms;        /* 0 while it grows */
    struct growth_array array; /* of FINDING_ARRAY */
    enum finding_limit limit;  /* the one that it reaches first, with the other findings' help */
    double limit_bytes, full_in_ms;

    /* Outside the heap. There `bytes` is what it has gained, unless a census has counted what its holder has. */
    enum memory_part part;
    double count, count_per_hour, count_error; /* of class loaders, classes or threads */
    double heap_bytes_per_hour;                /* of the objects that leak with it */
    bool pooled;                               /* its line has only made a pool grow */
};

/* "heap", "direct", "native", "classes" or "threads" */
const char *finding_kind_key(enum finding_kind kind);

struct findings {
    struct finding *items; /* those that grow, the confirmed and most urgent first; then those that have stopped */
    size_t confirmed, growing, count;
    /* How long after the latest census another would settle what is open. 0 for at once, and negative for never. */
    int64_t census_after_ms;
};

#endif
