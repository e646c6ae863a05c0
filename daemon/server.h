/* Puts the daemon's parts together, and runs its one loop. */
#ifndef DAEMON_SERVER_H
#define DAEMON_SERVER_H

#include "daemon/conf/conf_load.h"
#include "daemon/service.h"

#include <stdbool.h>

/* Serves until SIGTERM or SIGINT, and reloads `conf` on SIGHUP. Logs why when it returns false. */
bool server_run(struct conf *conf, const struct conf_source *source, const struct inherited *inherited);

#endif
