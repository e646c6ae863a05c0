/*
 * Goes through a heap from its roots, and gives each object to the first path that reaches it.
 *
 * The order decides which path that is. Within a tier the walk is breadth first, so paths are short. But a long array
 * or list waits until all small things are done, and then they are taken one at a time. So where two collections hold
 * the same objects one of them gets all, and a list is not split between its head and its tail.
 */
#ifndef AGENT_CENSUS_WALK_H
#define AGENT_CENSUS_WALK_H

#include "agent/census/backlog.h"
#include "agent/census/cuts.h"
#include "agent/census/extras.h"
#include "agent/census/spill.h"
#include "agent/census/witnesses.h"

enum {
    WALK_AHEAD =
        16, /* references between a prefetch and the read, or most of the time would go to waiting for memory */
    WALK_CHORES_EVERY = 8192, /* references */
};

struct walk {
    /* How the next run goes. */
    enum mark becomes[MARKS]; /* what an object with each mark gets; NONE where it is passed by */
    bool counting;            /* the first pass fills the paths, and the later ones look for witnesses */
    bool watching;            /* unless this is false, for a flood that only counts again */
    struct cuts *cuts;        /* may be NULL */

    /* What the runs have found. */
    enum census_outcome outcome;
    uint64_t entered[MARKS]; /* bytes, by the mark that they had */
    uint64_t unread;
    struct paths paths;
    struct instances instances;
    struct witnesses witnesses;
    struct extras extras;
    struct marks marks;

    const struct census_job *job;
    enum label_tier tier;
    struct frontier frontier;      /* these three are `from` an instance, on which each has a hold */
    struct frontier arrays, lists; /* the long ones that wait */
    struct backlog later[TIERS];   /* these two are `from` a node */
    struct backlog overflow;       /* references between the entries of a collection, once `lists` is full */
    struct spill spill;            /* what does not fit in the frontier */
    uint32_t spill_node;           /* at which those are counted, */
    uint32_t spill_label;          /* with no link of their own */
    uint64_t steps;
    struct heap_object object;
};

/* Leaves it ready for the first pass. Close it even if this fails. */
bool walk_open(struct walk *walk, const struct census_job *job);
void walk_close(struct walk *walk);
size_t walk_resident(const struct walk *walk);

/* Forgets all marks, and puts the roots in line. */
void walk_start(struct walk *walk);

/* Follows all that is in line, up to that tier. These two return false once the outcome is not DONE. */
bool walk_run(struct walk *walk, enum label_tier last);

/* Follows the references that were cut, and no root. */
bool walk_behind(struct walk *walk, const struct cut *cut, enum label_tier last);

/* Whether the frontier has no room, so that an object goes to walk_spill. */
static inline bool walk_is_crowded(const struct walk *walk)
{
    return walk->frontier.count > 2 * walk->frontier.limit;
}

/* False if the object can't wait there. */
bool walk_spill(struct walk *walk, uintptr_t target);

/* Keeps the paths within their bound, and asks the job whether to go on. */
void walk_do_chores(struct walk *walk);

/* Notes that a path to that node holds a witness too. */
void walk_meet_again(struct walk *walk, struct witness *witness, uint32_t node);

#endif
