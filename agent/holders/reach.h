/* Finds which tracked samples are still reachable, in one pause and without a collection. */
#ifndef AGENT_HOLDERS_REACH_H
#define AGENT_HOLDERS_REACH_H

#include "agent/base/host.h"
#include "agent/gc/tracker.h"
#include "agent/ledger/ledger.h"

/*
 * For the JVM's exit, when no sample is added or removed any more. Tells the daemon of those that no root leads to.
 * It tells nothing under ZGC and Shenandoah, or if the heap is too large to walk within some seconds.
 */
void reach_report(const struct host *host, JNIEnv *jni, struct ledger *ledger, const struct tracker *tracker);

#endif
