/* What the daemon's process has used, and how often things have gone wrong in it. Like the log, it is the process's. */
#ifndef DAEMON_BASE_HEALTH_H
#define DAEMON_BASE_HEALTH_H

#include <stdint.h>

enum health_event {
    HEALTH_SAVE_FAILED,
    HEALTH_INCIDENT_DROPPED,
    HEALTH_SNAPSHOT_REMOVED,
    HEALTH_AGENT_REFUSED,
    HEALTH_AGENT_DROPPED,
    HEALTH_CONTROL_REFUSED,
    HEALTH_CONTROL_DROPPED,
    HEALTH_PORT_REFUSED,
    HEALTH_PORT_DROPPED,
    HEALTH_EVENTS
};

struct health {
    int64_t start_ms; /* since 1970 */
    uint64_t events[HEALTH_EVENTS];
    /* Both are NAN when /proc does not tell. The time includes that of children that have ended. */
    double cpu_seconds, resident_bytes;
};

/* Marks the calling process as the daemon. */
void health_start(void);

void health_count(enum health_event event);

/* In a child too, it tells of the daemon: the events until the fork, and the present use. */
struct health health_read(void);

#endif
