/* The verdict on one site, from its trends. docs/verdicts.md has the rules. */
#ifndef PROFILE_LEAKS_JUDGE_H
#define PROFILE_LEAKS_JUDGE_H

#include "profile/leaks/evidence.h"
#include "profile/leaks/heap_floor.h"
#include "profile/leaks/leaks_row.h"

struct judge {
    struct evidence evidence;
    const struct jvm_info *facts;
    double from_ms, to_ms;
    double span_min_ms; /* in a JVM that has run for days, a rise of some seconds is a batch of work */
    double full_ms;     /* since when the heap has been full; 0 if it is not */
    struct heap_floor floor;
    double live_bytes; /* of all sites */
    bool confirmed;    /* the old generation was collected late enough in the window */
};

/* The window runs from `from_ms` to the JVM's last report. */
void judge_open(struct judge *judge, const struct profile *profile, int64_t from_ms);
void judge_close(struct judge *judge);

/* From now on, a site also grows if it did when the heap last reached so many bytes, and has not shrunk since. */
void judge_take_as_full(struct judge *judge, const struct profile *profile, double bytes);

/* Fills a row that has only its sums. */
void judge_row(struct judge *judge, struct leaks_row *row);

/* The same for some origins of a site. `narrow` has only those in its evidence, and `judge` has judged `whole`. */
void judge_part(struct judge *narrow, struct leaks_row *row, struct judge *judge, const struct leaks_row *whole);

#endif
