/* The lines of code in two profiles under common ids, and which of them seem to have moved from one to the other. */
#ifndef PROFILE_QUERY_DIFF_PLACES_H
#define PROFILE_QUERY_DIFF_PLACES_H

#include "profile/query/diff_names.h"

struct diff_place {
    uint32_t method, owner;       /* the identity and the owner of its struct diff_name */
    uint64_t samples[DIFF_SIDES]; /* that have it in their stack; one more for each origin, so 0 means unseen */
    bool moved;                   /* some method of its class has lost a line and gained another */
};

struct diff_places {
    const struct profile *profiles[DIFF_SIDES];
    struct diff_names names;
    struct intern keys;
    struct diff_place *items; /* by id in `keys` */
    size_t capacity;
    uint32_t *of_frame[DIFF_SIDES];
};

/* Has the frames of both profiles. Within one JVM nothing moves. */
struct diff_places diff_places_open(const struct profile *const profiles[DIFF_SIDES], bool same_jvm);
void diff_places_close(struct diff_places *places);

/*
 * As group_filter, but what has `text` on one side passes on both, under whatever name it has there. A line that may
 * have moved stands for its whole method. The caller frees the flags.
 */
bool *diff_places_filter(const struct diff_places *places, int side, const char *text);

#endif
