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

struct finding {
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
};

struct findings {
    struct finding *items; /* those that grow, the confirmed and fastest first; then those that have stopped */
    size_t confirmed, growing, count;
    /* How long after the latest census another would settle what is open. 0 for at once, and negative for never. */
    int64_t census_after_ms;
};

#endif
