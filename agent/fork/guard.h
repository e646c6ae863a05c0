/*
 * The thread that watches a forked child, kills it when it must, and reaps it. It never enters the JVM, so it also runs
 * through a collection, which is when pages are copied fastest.
 */
#ifndef AGENT_FORK_GUARD_H
#define AGENT_FORK_GUARD_H

#include "agent/fork/headroom.h"
#include "agent/fork/mappings.h"
#include "agent/fork/result.h"

#include <pthread.h>
#include <semaphore.h>

/* Why the census is no longer wanted, or NULL. Any thread may ask, at any time. */
struct guard_stop {
    const char *(*reason)(void *context);
    void *context;
};

struct guard_setup {
    struct result *result;
    const struct headroom *headroom;
    struct guard_stop stop;
    uint64_t deadline_ms; /* from the fork */
    struct mappings_heap heap;
    bool huge_pages; /* the JVM asks for transparent ones */
    struct ledger *ledger;
    uint64_t connection;
    struct wakeup sweeper; /* sent with the verdict */
};

enum guard_verdict {
    GUARD_IDLE,
    GUARD_WATCHING,
    GUARD_DONE,    /* the result is sound, and its sending may have begun */
    GUARD_STUCK,   /* another try may work */
    GUARD_NO_FORK, /* a walk inside the JVM may work */
    GUARD_FAILED,
};

/* Starts zeroed. While it is WATCHING, the result and the headroom are the thread's. After that the child is gone. */
struct guard {
    _Atomic enum guard_verdict verdict;
    char why[RESULT_ERROR_SIZE];
    atomic_bool pause_counted; /* the owner has written the result's `begin` and `pauses` */

    struct guard_setup setup;
    pthread_t thread;
    sem_t forked;
    pid_t child;
    int fork_error;
    bool joinable;
    atomic_bool hurry;
};

/* Before the pause. If the thread can't be started, it returns false, and the verdict is NO_FORK. */
bool guard_start(struct guard *guard, struct guard_setup setup);

/* Once after each start, from any thread: the child, or -1 and errno, or 0 if no fork was tried. */
void guard_take_child(struct guard *guard, pid_t child, int error);

/* Waits for the verdict, but no longer than that. */
void guard_await(const struct guard *guard, int timeout_ms);

/* After its verdict the thread mends huge pages. This frees it if it has ended. */
void guard_tidy(struct guard *guard);

#endif
