/* Puts the daemon's parts together, and runs its one loop. */
#ifndef DAEMON_SERVER_H
#define DAEMON_SERVER_H

#include <stdbool.h>
#include <stddef.h>

struct server_options {
    const char *socket_dir;
    size_t garbage;
};

/* Serves until SIGTERM or SIGINT. Logs why when it returns false. */
bool server_run(const struct server_options *options);

#endif
