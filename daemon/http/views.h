/* The answers that show JVMs and change nothing. pprof_routes.h has those in pprof. */
#ifndef DAEMON_HTTP_VIEWS_H
#define DAEMON_HTTP_VIEWS_H

#include "daemon/http/request.h"

request_fn views_jvms, views_status, views_snapshot, views_metrics, views_targets;

/* For a struct request_making. */
int views_write_snapshot(const struct request *request, struct fork_pool_output output);

#endif
