/* Puts the daemon's parts together, and runs its one loop. */
#ifndef DAEMON_SERVER_H
#define DAEMON_SERVER_H

#include "daemon/conf.h"

#include <stdbool.h>

/* Serves until SIGTERM or SIGINT. Logs why when it returns false. */
bool server_run(struct conf *conf);

#endif
