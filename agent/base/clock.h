/* The clocks that the agent reads. */
#ifndef AGENT_BASE_CLOCK_H
#define AGENT_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

enum {
    NS_PER_MS = 1000 * 1000
};

uint64_t clock_ns(clockid_t clock);

/* Never goes back, and goes on while the machine sleeps, so that it keeps pace with the calendar. */
uint64_t clock_ms(void);

/* A time for pthread's timed waits. */
struct timespec clock_deadline(int in_ms);

#endif
