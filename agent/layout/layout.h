/*
 * HotSpot's heap as a struct heap. This folder is all that a census knows of HotSpot's private layout, and it tests
 * each assumption on known objects before the walk relies on it.
 */
#ifndef AGENT_LAYOUT_LAYOUT_H
#define AGENT_LAYOUT_LAYOUT_H

#include "agent/base/host.h"
#include "agent/census/heap.h"

enum {
    LAYOUT_ERROR_SIZE = 256
};

struct layout;

/*
 * On the thread that will call FollowReferences, while the program runs. It allocates nothing in the Java heap. Returns
 * NULL, with the reason in `error`, for a JVM that is not as expected. A process can hear only one pause with it.
 */
struct layout *layout_prepare(const struct host *host, JNIEnv *jni, char error[LAYOUT_ERROR_SIZE]);

/* On the same thread, after the pause. Takes NULL. */
void layout_release(struct layout *layout, JNIEnv *jni);

/* The addresses that the JVM has reserved for its heap, for a look at /proc/self/maps. */
void layout_bounds(const struct layout *layout, uintptr_t *low, uintptr_t *high);

/* The rest is for FollowReferences' callback, in the forked child or in the JVM. None of it calls malloc or JNI. */

/* The callback's arguments. FollowReferences must have no filter and no initial object. */
struct layout_report {
    jvmtiHeapReferenceKind kind;
    const jvmtiHeapReferenceInfo *info;
    jlong size;
    const jlong *tag, *referrer_tag;
    jint length;
};

/*
 * Takes each report in turn. Returns what the callback must return, which is JVMTI_VISIT_ABORT once it has heard
 * enough: then the callback calls layout_open, and walks, before it returns.
 */
jint layout_hear(struct layout *layout, const struct layout_report *report);

/*
 * NULL, with the reason, if a test fails or memory is short. Valid until the callback returns. Under ZGC a read may
 * wait for the collector to move an object, for as long as `go_on` is true.
 */
const struct heap *layout_open(struct layout *layout, bool (*go_on)(void *context), void *context,
                               char error[LAYOUT_ERROR_SIZE]);

/* The object behind a weak or global JNI reference, or 0 if it has been cleared. False if that can't be told. */
bool layout_object(const struct layout *layout, jobject reference, uintptr_t *object);

/* The memory that its tables take, apart from the labels. */
size_t layout_resident(const struct layout *layout);

#endif
