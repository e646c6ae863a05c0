/* Puts the graph's edges into words: a step is a kind of link and its text, and edges that read alike share one. */
#ifndef AGENT_HOLDERS_STEPS_H
#define AGENT_HOLDERS_STEPS_H

#include "agent/holders/walk.h"

#define STEPS_ENTRY_VALUE "java.lang.ThreadLocal$ThreadLocalMap$Entry.value"

struct steps;

/* NULL when memory is short. */
struct steps *steps_new(void);

/* Takes NULL. */
void steps_free(struct steps *steps);

/*
 * Sets how each edge to a wanted node reads. One for which there is no room gets CHAINS_UNKNOWN_STEP. The classes must
 * be held, by catalog_hold_classes.
 */
void steps_name_edges(struct steps *steps, const struct walk *walk);

/* The text is terminated, and lasts as long as `steps`. The step of a THREAD_LOCAL stands for its entry's value. */
struct wire_link steps_link(const struct steps *steps, uint16_t step);

#endif
