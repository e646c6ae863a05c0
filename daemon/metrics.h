/* The text of /metrics: each running JVM's totals and top sites, and the daemon's own health. */
#ifndef DAEMON_METRICS_H
#define DAEMON_METRICS_H

#include "daemon/registry.h"

#include <stdio.h>

#define METRICS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* Reads every sample and settles every store, so call it in a child process. */
void metrics_write(const struct registry *registry, FILE *out);

#endif
