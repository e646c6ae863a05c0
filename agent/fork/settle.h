/* The option `settle`: finds which tracked samples are still reachable at the JVM's exit, without a collection. */
#ifndef AGENT_FORK_SETTLE_H
#define AGENT_FORK_SETTLE_H

#include "agent/fork/walk.h"

/*
 * For when no sample is added or removed any more. Tells the daemon of those that no root leads to, and then
 * sends the census. It tells nothing under ZGC and Shenandoah, or if the heap is too large to walk within some seconds
 * or within the headroom.
 */
void settle_report(const struct walk_jvm *jvm, JNIEnv *jni);

#endif
