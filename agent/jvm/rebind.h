/* Gives a native method of the JDK another function, which is to pass each call on. */
#ifndef AGENT_JVM_REBIND_H
#define AGENT_JVM_REBIND_H

#include <jni.h>
#include <stdbool.h>

/* Any function, which the JVM calls as the method's signature says. */
typedef void (*rebind_function)(void);

/* For one thread at a time. False if there is no such native method. */
bool rebind(JNIEnv *jni, const char *class_name, const char *method, const char *signature, rebind_function function);

#endif
