/* Keeps what the JVM logs because of the agent out of the program's output. */
#ifndef AGENT_JVM_JVM_LOG_H
#define AGENT_JVM_JVM_LOG_H

#include <jni.h>

/*
 * Once an agent listens for ResourceExhausted, HotSpot logs each OutOfMemoryError as an error with the tag "jvmti", and
 * by default errors go to stdout. This turns that one tag off for stdout and stderr, unless the user has asked there
 * for more of it than warnings. Other tags, decorators and log files are left as they are.
 *
 * It needs dcmd_open.
 */
void jvm_log_mute_jvmti(JNIEnv *jni);

#endif
