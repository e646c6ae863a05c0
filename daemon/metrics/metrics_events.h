/*
 * When each JVM last ran out of memory, and when it was lost. These are the daemon's series and not the JVM's, so they
 * outlast it: an alert needs no scrape from before the event, nor one of the JVM at all.
 */
#ifndef DAEMON_METRICS_METRICS_EVENTS_H
#define DAEMON_METRICS_METRICS_EVENTS_H

#include "daemon/state/registry.h"

#include <stdio.h>

/* Writes the events of the last hour. `start_ms` is when the daemon started. */
void metrics_events_write(const struct registry *registry, int64_t start_ms, FILE *out);

#endif
