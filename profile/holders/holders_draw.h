/*
 * Draws the samples whose holders are searched, and estimates bytes from a set of them.
 *
 * Each site gets a fair share. Within a site the draw is systematic, in random order and in proportion to bytes: a
 * sample that stands for a whole step or more is always taken, and each other one that is taken stands for one step.
 * So a site's drawn samples add up to exactly its live bytes.
 */
#ifndef PROFILE_HOLDERS_HOLDERS_DRAW_H
#define PROFILE_HOLDERS_HOLDERS_DRAW_H

#include "profile/model/holders.h"
#include "profile/query/group.h"

enum {
    HOLDERS_DRAWN_MAX = 512
};

struct holders_pick {
    uint64_t number, size;
    uint32_t site;
    double weight; /* its live weight */
    double chance; /* that it had of being drawn */
};

struct holders_draw {
    struct holders_pick picks[HOLDERS_DRAWN_MAX]; /* by rising number */
    size_t count;
};

/* Some of a draw's picks, by their index. Starts zeroed. */
struct holders_set {
    bool has[HOLDERS_DRAWN_MAX];
};

/* Draws from the rows that holders_sites_choose gave for `app`, and makes them the sites of `holders`. */
void holders_draw(struct holders_draw *draw, struct holders *holders, const struct profile *profile,
                  struct group_rows rows, const char *app, uint64_t seed);

/* What the site's picks in the set stand for. The variance is that of both draws. */
struct estimate holders_draw_estimate(const struct holders_draw *draw, uint32_t site, const struct holders_set *set);

#endif
