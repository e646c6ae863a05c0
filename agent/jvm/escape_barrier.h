/*
 * FollowReferences, without the stall that comes before it.
 *
 * From JDK 16 on the JVM first rebuilds every object that the JIT has taken apart. It holds all threads meanwhile, with
 * a safepoint for each frame that has one: 1.5 s for 1,000 threads with ten such frames each. It also allocates, which
 * in a full heap means a full collection or an OutOfMemoryError. It does neither for a caller that wants only tagged
 * objects. So where that could harm, this asks for those, and takes the filter off again at the first root. What only
 * such an object holds is then not reported, as on JDK 11 and in a heap dump.
 */
#ifndef AGENT_JVM_ESCAPE_BARRIER_H
#define AGENT_JVM_ESCAPE_BARRIER_H

#include "agent/base/host.h"
#include "agent/base/jni_util.h"

/* Calls back for every reference from the roots on. `heap` tells how full that is. */
void escape_barrier_follow(const struct host *host, JNIEnv *jni, const struct jni_util_heap *heap,
                           jvmtiHeapReferenceCallback callback, void *context);

#endif
