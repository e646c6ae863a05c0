/* Every exception calls Throwable.fillInStackTrace as it is made, so that is wrapped. Its message is not set by then.
 */
#include "agent/outside/error_watch.h"

#include "agent/base/hotspot.h"
#include "agent/base/jni_util.h"
#include "agent/jvm/rebind.h"

#include <string.h>

enum {
    FRAMES = 10 /* for the constructors, and the method that makes the error */
};

static struct {
    struct host host;
    const struct capture *capture;
    jclass error;
    void(JNICALL *fill)(JNIEnv *jni, jobject throwable);
} watch;

/* Only these count, since libraries also make such errors in advance, and the JVM's own have an event. */
static const struct thrower {
    const char *method, *message;
} throwers[] = {
    {"reserveMemory", "Cannot reserve direct buffer memory"},
    {"incrementMemoryCounter", "Netty cannot reserve direct buffer memory"},
    {"allocateMemory", "Unable to allocate native memory"},
    {"reallocateMemory", "Unable to allocate native memory"},
    {"hugeLength", "Required array length is too large"},
    {"hugeCapacity", "Required array length is too large"},
};

/* NULL for an error that does not count. `*depth` gets the number of frames that only construct it. */
static const char *message_of(jvmtiEnv *jvmti, size_t *depth)
{
    jvmtiFrameInfo frames[FRAMES];
    jint count = 0;
    const char *message = NULL;
    (*jvmti)->GetStackTrace(jvmti, NULL, 0, FRAMES, frames, &count);
    for (*depth = 0; *depth < (size_t)count; ++*depth) {
        char *name = NULL;
        if ((*jvmti)->GetMethodName(jvmti, frames[*depth].method, &name, NULL, NULL))
            break;
        bool constructs = strcmp(name, "<init>") == 0 || strcmp(name, "fillInStackTrace") == 0;
        for (size_t i = 0; i < sizeof throwers / sizeof *throwers; i++)
            message = strcmp(name, throwers[i].method) == 0 ? throwers[i].message : message;
        (*jvmti)->Deallocate(jvmti, (unsigned char *)name);
        if (!constructs)
            break;
    }
    return message;
}

static jobject JNICALL fill_in_stack_trace(JNIEnv *jni, jobject throwable, jint unused)
{
    size_t depth = 0;
    const char *message =
        (*jni)->IsInstanceOf(jni, throwable, watch.error) ? message_of(watch.host.jvmti, &depth) : NULL;
    if (message)
        capture_out_of_memory(watch.capture, watch.host.jvmti, jni, message, depth, host_time_ms(&watch.host));
    watch.fill(jni, throwable);
    return throwable;
}

void error_watch_open(struct host host, const struct capture *capture, JNIEnv *jni)
{
    watch.host = host;
    watch.capture = capture;
    *(void **)&watch.fill = hotspot_symbol("JVM_FillInStackTrace");
    jclass error = (*jni)->FindClass(jni, "java/lang/OutOfMemoryError");
    watch.error = jni_util_failed(jni) ? NULL : (*jni)->NewGlobalRef(jni, error);
    if (watch.fill && watch.error)
        rebind(jni, "java/lang/Throwable", "fillInStackTrace", "(I)Ljava/lang/Throwable;",
               (rebind_function)fill_in_stack_trace);
}
