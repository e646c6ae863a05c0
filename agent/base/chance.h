/* Random numbers, and the probability that an allocation is sampled. docs/accuracy.md derives the weights. */
#ifndef AGENT_BASE_CHANCE_H
#define AGENT_BASE_CHANCE_H

#include <stdbool.h>
#include <stdint.h>

/* 64 bits from the kernel, or from the clock when it has none to give. */
uint64_t chance_seed(void);

/* Advances `*state`, which may start at any value. In [0, 1). */
double chance_draw(uint64_t *state);

/* That an object of `size` bytes is hit, with a mean of `interval` bytes between hits. */
double chance_of_hit(uint64_t size, uint64_t interval);

/*
 * Thins an event that the JVM raised at `jvm_interval` to the user's `interval`. Returns 0 when the event goes, else
 * the probability that this allocation got this far.
 */
double chance_thin(uint64_t *state, uint64_t size, uint64_t jvm_interval, uint64_t interval);

/*
 * JDK 11 shortens each gap by about the size of the object that ended the one before, and so raises too many events.
 * Returns whether this one is to go for that. The correction holds for objects well under the interval only.
 */
bool chance_is_surplus(uint64_t *state, uint64_t size, uint64_t last_size, uint64_t jvm_interval);

#endif
