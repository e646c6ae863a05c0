/* The counters that the JDK and Netty keep of their direct and mapped buffers. No class is loaded for their sake. */
#ifndef AGENT_OUTSIDE_POOLS_H
#define AGENT_OUTSIDE_POOLS_H

#include "wire/records.h"

#include <jvmti.h>

/* For each class that is loaded, on any thread. */
void pools_notice(JNIEnv *jni, jclass class, const char *signature);

/* Sets the gauges of direct and mapped memory. For one thread at a time. */
void pools_read(jvmtiEnv *jvmti, JNIEnv *jni, uint64_t gauges[WIRE_GAUGES]);

#endif
