/* The table of routes, and their parameters. docs/daemon.md and docs/monitoring.md describe them. */
#ifndef DAEMON_HTTP_ROUTES_H
#define DAEMON_HTTP_ROUTES_H

#include "daemon/http/request.h"

/* Takes a request that has only its control, request and access, and sees to its answer. */
void routes_serve(struct request request);

#endif
