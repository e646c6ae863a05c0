/* Runs the diagnostic commands of jcmd from inside the JVM. It loads no class and starts no part of JMX. */
#ifndef AGENT_JVM_DCMD_H
#define AGENT_JVM_DCMD_H

#include <jni.h>

void dcmd_open(JavaVM *vm, JNIEnv *jni);

/*
 * Returns what the command printed, for the caller to free. That passes through the Java heap. NULL before dcmd_open,
 * and in a runtime that was linked without the module jdk.management.
 */
char *dcmd_run(JNIEnv *jni, const char *command);

#endif
