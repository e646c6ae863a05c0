/*
 * Tells the versions of a redefined class apart. A method keeps its jmethodID when it gets new code and new lines.
 *
 * JVMTI announces a retransformation only to agents that can retransform and hook the loading of every class, which
 * slows the JVM's start and limits class sharing. So we read the count that the JVM keeps in each java.lang.Class.
 */
#ifndef AGENT_JVM_REDEFINITIONS_H
#define AGENT_JVM_REDEFINITIONS_H

#include <jvmti.h>
#include <stddef.h>
#include <stdint.h>

/* Until this is called, with no `jni`, and on a JVM that keeps no such count, every count is 0. */
void redefinitions_open(jvmtiEnv *jvmti, JNIEnv *jni);

/* How often the frames' classes have been redefined, summed over the frames. They must be on this thread's stack. */
uint32_t redefinitions_count(JNIEnv *jni, const jvmtiFrameInfo *frames, size_t depth);

#endif
