/* Writes snapshots and other answers in child processes, which see the store as of the fork while the loop goes on. */
#ifndef DAEMON_STATE_FORK_POOL_H
#define DAEMON_STATE_FORK_POOL_H

#include "daemon/state/registry.h"

#include <event2/event.h>

/* Gets NULL and a file in memory that is closed when the function returns, or else why there is no snapshot. */
typedef void fork_pool_done_fn(void *context, const char *failure, int fd);

/* Runs in the child, on its own copy of the profile. Returns 0 or an errno. */
typedef int fork_pool_work_fn(void *context, struct profile *profile, struct snapshot_options options);

/* What a child has to write with. */
struct fork_pool_output {
    struct profile *profile; /* its own copy, or NULL if the order needs none */
    struct snapshot_options options;
    int fd;
    int input; /* the order's */
};

struct fork_pool_order {
    struct jvm *jvm; /* may be NULL; it is held until the order is done */
    bool no_profile;
    int input;                                                   /* 0, or a file that must stay open until then */
    int (*write)(void *context, struct fork_pool_output output); /* runs in the child; returns 0 or an errno */
};

struct fork_pool;

/* Handles SIGCHLD. Runs at most `children` at a time. */
struct fork_pool *fork_pool_new(struct event_base *base, const struct registry *registry, size_t children);

/* Stops the children. Unfinished snapshots fail. */
void fork_pool_free(struct fork_pool *pool);

/* Returns false when too many snapshots wait. Otherwise calls `done` exactly once, perhaps before it returns. */
bool fork_pool_submit(struct fork_pool *pool, struct fork_pool_order order, fork_pool_done_fn *done, void *context);

/* As fork_pool_submit, but never refuses, and the child does `work`; `done` gets no file. */
void fork_pool_run(struct fork_pool *pool, struct jvm *jvm, fork_pool_work_fn *work, fork_pool_done_fn *done,
                   void *context) __attribute__((nonnull(3)));

/* Blocks until every job is done. */
void fork_pool_wait(struct fork_pool *pool);

#endif
