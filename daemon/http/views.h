/* The answers that show JVMs and change nothing. profiles.h has those in pprof. */
#ifndef DAEMON_HTTP_VIEWS_H
#define DAEMON_HTTP_VIEWS_H

#include "daemon/http/request.h"

call_fn views_jvms, views_status, views_snapshot, views_metrics, views_targets;

/* For a struct making. */
int views_write_snapshot(const struct call *call, struct exporter_output output);

#endif
