/* Wakes a thread that waits in poll. Sending never blocks, so any thread may send, even inside a collection. */
#ifndef AGENT_BASE_WAKEUP_H
#define AGENT_BASE_WAKEUP_H

#include <stdbool.h>

struct wakeup {
    int fd; /* readable while a wakeup is pending */
};

/* False with errno set. It is never closed. */
bool wakeup_open(struct wakeup *wakeup);

void wakeup_send(const struct wakeup *wakeup);

/* Waits up to `timeout_ms` for a wakeup, and takes all that are pending. Returns whether there was one. */
bool wakeup_wait(const struct wakeup *wakeup, int timeout_ms);

#endif
