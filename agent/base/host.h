/* The JVM that the agent is loaded in. */
#ifndef AGENT_BASE_HOST_H
#define AGENT_BASE_HOST_H

#include "agent/base/clock.h"

#include <jvmti.h>

/* It never changes, so each part keeps a copy. */
struct host {
    jvmtiEnv *jvmti;
    int jdk;          /* the feature release: 11, 17, ... */
    uint64_t load_ms; /* when the agent was loaded, by clock_ms */
};

/* Milliseconds since the agent was loaded. Samples, deaths and the status are dated by this. */
static inline uint64_t host_time_ms(const struct host *host)
{
    return clock_ms() - host->load_ms;
}

#endif
