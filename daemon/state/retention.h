/* Decides which ended JVMs are forgotten, so that the state folder and the daemon's memory stay within their caps. */
#ifndef DAEMON_STATE_RETENTION_H
#define DAEMON_STATE_RETENTION_H

#include "daemon/state/registry.h"

enum {
    RETENTION_ENDED_MAX = 10000,
    RETENTION_UNSAVED_BYTES = 256 << 20, /* of memory, for ended JVMs that could not be saved */
};

/* Removes files and frees JVMs. `settling` spares old checkpoints, whose agents may be about to reconnect. */
void retention_enforce(struct registry *registry, int64_t now_ms, bool settling);

#endif
