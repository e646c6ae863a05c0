/*
 * Rations the tracking of objects that linger: those that a weak reference keeps in the heap, dead or not, until the
 * old generation is collected. Keeping a leak's objects costs nothing, so a stack's ration is large until there are
 * signs that its objects die. docs/accuracy.md gives the rule. It has no lock of its own.
 */
#ifndef AGENT_LEDGER_LINGERING_H
#define AGENT_LEDGER_LINGERING_H

#include <stdbool.h>
#include <stdint.h>

enum {
    LINGERING_STACKS = 1024 /* those that share a place share its ration */
};

/* Starts zeroed. All sizes are bytes, and a period runs from one collection of the old generation to the next. */
struct lingering {
    double tracked;      /* that have not been through such a collection; the caller keeps this */
    double used, max;    /* of the heap, at the last look */
    double free;         /* after the last collection of any kind */
    double lowest;       /* of `used` in this period; 0 before the first look */
    double dying_stacks; /* how many share the smallest ration */
    struct lingering_stack {
        float offered, since_lowest; /* tracked or not: in this period, and since the heap was at its lowest */
        float vanished;              /* the share of those for which the heap has not grown */
        float leaning;               /* from -1 if its objects have lately died, to 1 if they have survived */
    } stacks[LINGERING_STACKS];
};

/* The probability of being tracked that a stack's objects of this period should have by now. It is never 0. */
double lingering_chance(const struct lingering *lingering, uint32_t stack);

/* Counts a new object, and returns the probability that it is to be tracked. */
double lingering_offer(struct lingering *lingering, uint32_t stack, uint64_t size);

/* Returns whether a collection has freed memory since the last look, after which chances may have fallen. */
bool lingering_see_heap(struct lingering *lingering, uint64_t used, uint64_t max);

/* Begins a period. Then report how each tracked object fared in its first collection of the old generation. */
void lingering_restart(struct lingering *lingering);
void lingering_note_fate(struct lingering *lingering, uint32_t stack, bool died);

#endif
