/* Tests what this folder assumes of HotSpot, on objects that JNI and JVMTI have described. */
#ifndef AGENT_LAYOUT_CHECKS_H
#define AGENT_LAYOUT_CHECKS_H

#include "agent/base/host.h"
#include "agent/layout/roots.h"
#include "wire/pool_name.h"

enum checks_object {
    CHECKS_THREAD, /* our own */
    CHECKS_NAME,   /* the String that names it */
    CHECKS_BYTES,  /* that one's value */
    CHECKS_CLASS,  /* String.class */
    CHECKS_STATIC, /* what a static field of that has */
    CHECKS_GROUPS, /* the array of the groups under the top thread group; may be missing */
    CHECKS_GROUP,  /* its first element; likewise */
    CHECKS_OBJECTS
};

/* Starts zeroed. */
struct checks {
    jweak objects[CHECKS_OBJECTS];
    jlong sizes[CHECKS_OBJECTS];
    jmethodID method;
    char name[POOL_NAME_SIZE];
};

/* Takes objects that exist already, so that it works in a full heap. False if one is missing. */
bool checks_prepare(struct checks *checks, const struct host *host, JNIEnv *jni);
void checks_release(struct checks *checks, JNIEnv *jni);

/* The object behind a weak or global JNI reference. */
uintptr_t checks_resolve(const struct vm *vm, jobject reference);

/* Returns NULL, or what is not as expected. */
const char *checks_run(const struct checks *checks, struct reader *reader, const struct pool *reports,
                       const struct pool *roots);

#endif
