/* The verdict on several JVMs. Mixed samples have no history, so each JVM is judged alone and the results are summed.
 */
#ifndef TOOLS_VIEW_FLEET_VERDICT_H
#define TOOLS_VIEW_FLEET_VERDICT_H

#include "profile/query/fleet.h"
#include "tools/view/verdict.h"

struct fleet_verdict_part {
    struct verdict verdict; /* without its rows */
    char *sentence;         /* with the JVM's alarm first */
};

/* Starts zeroed. */
struct fleet_verdict {
    struct fleet_verdict_part *parts; /* in the order of the fleet's */
    size_t count, capacity;
    struct finding_views findings; /* the confirmed ones, summed over the JVMs that have them, the fastest first */
    size_t findings_capacity;
    bool may_be_refill;           /* in any JVM; see verdict_may_be_refill */
    struct verdict_site *growing; /* keys.count of them, summed over the JVMs where they grow */
    size_t growing_capacity;
    struct intern keys; /* their names, with their indexes as ids */
};

void fleet_verdict_add(struct fleet_verdict *verdict, const struct profile *profile, const struct options *options);
void fleet_verdict_clear(struct fleet_verdict *verdict);

/* The site with these names, or NULL if it grows nowhere. */
const struct verdict_site *fleet_verdict_find(const struct fleet_verdict *verdict, const char *site,
                                              const char *class_name);

/* A new array of all `growing` sites, the fastest first. */
const struct verdict_site **fleet_verdict_fastest(const struct fleet_verdict *verdict);

/* A new array of the parts' indexes: those that grow, then those with no verdict, each by when its heap is full. */
size_t *fleet_verdict_by_urgency(const struct fleet_verdict *verdict);

/* "growing", "none" or "unsettled" */
const char *fleet_verdict_answer(const struct fleet_verdict *verdict);

/* A new string. */
char *fleet_verdict_sentence(const struct fleet_verdict *verdict, const struct fleet *fleet);

#endif
