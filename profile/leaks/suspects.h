/* Sorts a profile's samples into the things that could each be one leak: by their holder, or else by their caller. */
#ifndef PROFILE_LEAKS_SUSPECTS_H
#define PROFILE_LEAKS_SUSPECTS_H

#include "profile/census/census_holders.h"
#include "profile/leaks/callers.h"
#include "profile/leaks/evidence.h"

#define SUSPECTS_NONE UINT32_MAX

struct suspect {
    uint32_t holder;          /* a node of the latest census, CENSUS_HOLDERS_SOFT, or 0 for a caller's */
    size_t first, count;      /* its samples, live and young */
    struct trend_amount dead; /* what its origins allocated and no longer have */
};

struct suspects {
    const struct profile *profile;
    struct callers callers;
    struct suspect *items; /* the first are the nodes of the census, with or without samples */
    size_t count;
    uint32_t *of_sample;       /* by a sample's place in the profile: its suspect, or SUSPECTS_NONE */
    uint32_t *samples;         /* such places, by suspect and then by number */
    struct trend_sample *sums; /* beside those */
};

/* `kept` is NULL, or a flag for each origin. */
void suspects_gather(struct suspects *suspects, const struct profile *profile, const struct census_holders *holders,
                     const bool *kept, double from_ms);
void suspects_free(struct suspects *suspects);

const struct heap_sample *suspects_sample(const struct suspects *suspects, const struct suspect *suspect, size_t index);

/* It has no readings: the history knows only sites. */
struct trend suspects_trend(const struct suspects *suspects, const struct suspect *suspect, enum evidence_end end,
                            double from_ms);

/* Of the stack that has most left of what it allocated since then, the heaviest origin. The suspect has a sample. */
uint32_t suspects_origin(const struct suspects *suspects, const struct suspect *suspect, double since_ms);

#endif
