/* The verdict on one site, from its trends. docs/verdicts.md has the rules. */
#ifndef PROFILE_JUDGE_H
#define PROFILE_JUDGE_H

#include "profile/evidence.h"
#include "profile/leaks.h"

struct judge {
    struct evidence evidence;
    const struct facts *facts;
    double from_ms, to_ms;
    double span_min_ms; /* in a JVM that has run for days, a rise of some seconds is a batch of work */
    double full_ms;     /* since when the heap has been full; 0 if it is not */
    bool confirmed;     /* the old generation was collected late enough in the window */
};

/* The window runs from `from_ms` to the JVM's last report. */
void judge_open(struct judge *judge, const struct profile *profile, int64_t from_ms);
void judge_close(struct judge *judge);

/* Fills a row that has only its sums. Returns whether more collections of the old generation are what it lacks. */
bool judge_row(struct judge *judge, struct leaks_row *row);

#endif
