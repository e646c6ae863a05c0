/* Samples the threads that Java code starts, with the stack that starts them. JVMTI tells only of the new thread. */
#ifndef AGENT_OUTSIDE_THREAD_WATCH_H
#define AGENT_OUTSIDE_THREAD_WATCH_H

#include "agent/base/host.h"
#include "agent/sampling/capture.h"

void thread_watch_open(struct host host, const struct capture *capture, JNIEnv *jni);

bool thread_watch_has_ended(JNIEnv *jni, const struct outsider *sample);

#endif
