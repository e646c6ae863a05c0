/*
 * Steers round two bugs that HotSpot has with a native thread that attaches through JNI. Until such a thread has
 * allocated its java.lang.Thread, it is among the JVM's threads but has none.
 *
 * - From JDK 21 on, the first JVMTI environment that is made in a running JVM reads every thread's Thread, and crashes.
 * - JDK 19, 20, 21.0.0 and 21.0.1 (JDK-8319935) give the thread two JVMTI states if the sampling event is on, or if the
 *   first event about threads is switched on just then. Its detach frees one. The other points at the freed thread,
 *   and the JVM writes through it whenever an event is switched, and at its exit.
 *
 * So the guard wraps AttachCurrentThread in the JavaVM's function table, and keeps attaches waiting while the agent
 * loads. On the builds with the second bug it stays, and has the sampling event off during each attach. There is one
 * guard in a process, since the wrappers get no context.
 */
#ifndef AGENT_JVM_ATTACH_GUARD_H
#define AGENT_JVM_ATTACH_GUARD_H

#include <jvmti.h>
#include <stdbool.h>

/* Returns when no thread is attaching, and lets none do so until attach_guard_release. */
void attach_guard_hold(JavaVM *vm);

/*
 * Has the guard stay if this JVM needs it, and returns whether it does; only then may the functions after
 * attach_guard_release be called. `on_attached` is called by a thread that has attached, if the event is on again.
 */
bool attach_guard_keep(jvmtiEnv *jvmti, void (*on_attached)(JNIEnv *jni));

void attach_guard_release(void);

/* The event can be on only between these two. The first needs a running JVM, and says whether it got its thread. */
bool attach_guard_start(JNIEnv *jni);
void attach_guard_finish(void);

/* Takes the place of switching the event. */
void attach_guard_want_event(bool wanted);

/* Whether attaches come so often that the gaps would falsify the samples. The guard then leaves the event off. */
bool attach_guard_is_overrun(void);

#endif
