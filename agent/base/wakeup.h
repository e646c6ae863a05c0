/* Wakes a thread that waits in poll. Ringing never blocks, so any thread may ring, even inside a collection. */
#ifndef AGENT_BASE_WAKEUP_H
#define AGENT_BASE_WAKEUP_H

#include <stdbool.h>

struct bell {
    int fd; /* readable while the bell has rung */
};

/* False with errno set. A bell is never closed. */
bool bell_open(struct bell *bell);

void bell_ring(const struct bell *bell);

/* Waits up to `timeout_ms` for a ring, and silences the bell. Returns whether it rang. */
bool bell_wait(const struct bell *bell, int timeout_ms);

#endif
