/* The metrics of the daemon itself. */
#ifndef DAEMON_METRICS_METRICS_DAEMON_H
#define DAEMON_METRICS_METRICS_DAEMON_H

#include "daemon/state/registry.h"

#include <stdio.h>

void metrics_daemon_write(const struct registry *registry, FILE *out);

#endif
