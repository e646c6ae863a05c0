/* The text of /metrics: each running JVM's totals and top sites, and the daemon's own health. */
#ifndef DAEMON_METRICS_METRICS_H
#define DAEMON_METRICS_METRICS_H

#include "daemon/state/registry.h"

#include <stdio.h>

#define METRICS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

/*
 * With NULL for `only`, writes the health and all running JVMs, which the labels jvm_id, pid and service_name tell
 * apart. Otherwise writes that JVM alone, or nothing if it has ended. Unless `named`, those labels are only in a
 * comment: a target of /v1/targets has them, and Prometheus would rename a second set.
 *
 * Reads every sample and settles every store, so call it in a child process.
 */
void metrics_write(const struct registry *registry, const struct jvm *only, bool named, FILE *out);

#endif
