/* Writes snapshots and other answers in child processes, which see the store as of the fork while the loop goes on. */
#ifndef DAEMON_STATE_FORK_POOL_H
#define DAEMON_STATE_FORK_POOL_H

#include "daemon/state/registry.h"

#include <event2/event.h>

/* Gets NULL and a file in memory that is closed when the function returns, or else why there is no snapshot. */
typedef void exporter_done_fn(void *context, const char *failure, int fd);

/* Runs in the child, on its own copy of the profile. Returns 0 or an errno. */
typedef int exporter_work_fn(void *context, struct profile *profile, struct snapshot_options options);

/* What a child has to write with. */
struct exporter_output {
    struct profile *profile; /* its own copy, or NULL if the order needs none */
    struct snapshot_options options;
    int fd;
    int input; /* the order's */
};

struct exporter_order {
    struct jvm *jvm; /* may be NULL; it is held until the order is done */
    bool no_profile;
    int input;                                                  /* 0, or a file that must stay open until then */
    int (*write)(void *context, struct exporter_output output); /* runs in the child; returns 0 or an errno */
};

struct exporter;

/* Handles SIGCHLD. Runs at most `children` at a time. */
struct exporter *exporter_new(struct event_base *base, const struct registry *registry, size_t children);

/* Stops the children. Unfinished snapshots fail. */
void exporter_free(struct exporter *exporter);

/* Returns false when too many snapshots wait. Otherwise calls `done` exactly once, perhaps before it returns. */
bool exporter_submit(struct exporter *exporter, struct exporter_order order, exporter_done_fn *done, void *context);

/* As exporter_submit, but never refuses, and the child does `work`; `done` gets no file. */
void exporter_run(struct exporter *exporter, struct jvm *jvm, exporter_work_fn *work, exporter_done_fn *done,
                  void *context) __attribute__((nonnull(3)));

/* Blocks until every job is done. */
void exporter_wait(struct exporter *exporter);

#endif
