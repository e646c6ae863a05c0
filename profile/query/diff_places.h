/* The lines of code in two profiles under common ids, and which of them seem to have moved from one to the other. */
#ifndef PROFILE_QUERY_DIFF_PLACES_H
#define PROFILE_QUERY_DIFF_PLACES_H

#include "profile/model/profile.h"

enum {
    DIFF_BEFORE,
    DIFF_AFTER,
    DIFF_SIDES
};

struct diff_place {
    uint32_t method, owner;       /* ids in `names`: its text without the line, and its class */
    uint64_t samples[DIFF_SIDES]; /* that have it in their stack; one more for each origin, so 0 means unseen */
    bool moved;                   /* some method of its class has lost a line and gained another */
};

/* Starts zeroed. */
struct diff_places {
    struct intern texts, names;
    struct diff_place *items; /* by id in `texts` */
    size_t capacity;
    uint32_t *of_frame[DIFF_SIDES];
};

/* Adds the frames of both profiles, and finds what has moved. */
void diff_places_fill(struct diff_places *places, const struct profile *const profiles[DIFF_SIDES]);

/* The id of a frame's or a site's text. */
uint32_t diff_places_add(struct diff_places *places, const char *text);

void diff_places_clear(struct diff_places *places);

#endif
