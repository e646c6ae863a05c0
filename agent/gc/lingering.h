/*
 * Rations the tracking of objects that linger: those that a weak reference keeps in the heap, dead or not, until the
 * old generation is collected. docs/sampling.md gives the rule. It has no lock of its own.
 */
#ifndef AGENT_GC_LINGERING_H
#define AGENT_GC_LINGERING_H

#include <stdbool.h>
#include <stdint.h>

enum {
    LINGERING_STACKS = 1024 /* those that share a place share its allowance */
};

/* Starts zeroed. An object's cost is its size, times the share of its stack's objects that have lately died. */
struct lingering {
    double free_bytes; /* of the heap, after a collection */
    double tracked;    /* the cost of what is tracked now and may be dead */
    struct {
        float offered; /* the cost of all its objects since the old generation was collected, tracked or not */
        float surviving;
    } stacks[LINGERING_STACKS];
};

/* The probability that the object is to be tracked, which is never 0. */
double lingering_offer(struct lingering *lingering, uint32_t stack, uint64_t size);

void lingering_add(struct lingering *lingering, uint32_t stack, uint64_t size);

/* How a tracked object fared in its first collection of the old generation. */
void lingering_note_fate(struct lingering *lingering, uint32_t stack, bool survived);

/* After such a collection. Add again what is still tracked and has not been through it. */
void lingering_restart(struct lingering *lingering);

#endif
