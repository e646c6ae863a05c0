/* Reads the gauges of the memory outside the heap, without JMX and without native memory tracking. */
#ifndef AGENT_OUTSIDE_GAUGES_H
#define AGENT_OUTSIDE_GAUGES_H

#include "agent/base/host.h"
#include "agent/base/jni_util.h"
#include "agent/fork/cgroup.h"

/* Starts zeroed. */
struct gauges {
    uint64_t values[WIRE_GAUGES]; /* those from WIRE_MEMORY_MS on */
    bool opened;
    struct cgroup cgroup;
    const volatile int64_t *class_counters[4];
    uint64_t metaspace_ms, class_changes; /* as of the last reading of metaspace */
};

void gauges_read(struct gauges *gauges, const struct host *host, JNIEnv *jni, const struct jni_util_heap *heap);

#endif
