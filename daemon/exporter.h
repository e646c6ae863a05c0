/* Writes snapshots in child processes, which see the store as it was at the fork while the loop goes on reading. */
#ifndef DAEMON_EXPORTER_H
#define DAEMON_EXPORTER_H

#include "daemon/registry.h"

#include <event2/event.h>

/* Gets NULL and a file in memory that is closed when the function returns, or else why there is no snapshot. */
typedef void exporter_done_fn(void *context, const char *failure, int fd);

struct exporter;

/* Takes over SIGCHLD. */
struct exporter *exporter_new(struct event_base *base);

/* Stops the children. Unfinished snapshots fail. */
void exporter_free(struct exporter *exporter);

/* Returns false when too many snapshots wait. Otherwise calls `done` exactly once, perhaps before it returns. */
bool exporter_submit(struct exporter *exporter, struct jvm *jvm, bool pad, exporter_done_fn *done, void *context);

#endif
