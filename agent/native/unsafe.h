/*
 * Direct buffers, Netty and the foreign memory API get their memory from Unsafe, which calls malloc in a state of the
 * thread where JVMTI can not be asked for a stack. So its two methods are wrapped, and a hit is taken as they return.
 */
#ifndef AGENT_NATIVE_UNSAFE_H
#define AGENT_NATIVE_UNSAFE_H

#include "agent/native/hooks.h"

#include <jni.h>

/* Does nothing on a JDK whose methods it can't read: such hits then have no Java frames. */
void unsafe_switch(JNIEnv *jni, int jdk, void (*take)(const struct hooks_hit *hit), bool on);

#endif
