/* Does what may block, one job at a time, on a thread beside the loop. */
#ifndef DAEMON_BASE_WORKER_H
#define DAEMON_BASE_WORKER_H

#include <event2/event.h>

struct worker;

struct worker *worker_new(struct event_base *base);

/* Waits for the jobs, and calls their `done`. */
void worker_free(struct worker *worker);

/*
 * Runs `work` on the thread, and later `done` in the loop. The daemon may fork at any time, so `work` must take no lock
 * that a child needs: it may allocate, but not log.
 */
void worker_run(struct worker *worker, void (*work)(void *context), void (*done)(void *context), void *context);

#endif
