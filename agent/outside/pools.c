#include "agent/outside/pools.h"

#include "agent/base/jni_util.h"

#include <stdatomic.h>
#include <string.h>

enum {
    COUNTERS_MAX = 32
};

/* By the end of the class's signature, since Netty is often shaded. */
static const struct source {
    const char *ending, *field;
    bool atomic;
    enum wire_gauge gauge;
} sources[] = {
    {"Ljava/nio/Bits;", "TOTAL_CAPACITY", true, WIRE_DIRECT},
    {"netty/util/internal/PlatformDependent;", "DIRECT_MEMORY_COUNTER", true, WIRE_DIRECT},
    {"Ljdk/internal/misc/VM;", "directMemory", false, WIRE_DIRECT_MAX},
    {"Lsun/nio/ch/FileChannelImpl$Unmapper;", "totalSize", false, WIRE_MAPPED},
    {"Lsun/nio/ch/FileChannelImpl$DefaultUnmapper;", "totalSize", false, WIRE_MAPPED},
};

static struct counter {
    const struct source *_Atomic source; /* set last */
    jweak class;
    jfieldID field;
    bool missing;
} counters[COUNTERS_MAX];
static _Atomic size_t counter_count;

void pools_notice(JNIEnv *jni, jclass class, const char *signature)
{
    size_t length = strlen(signature);
    for (const struct source *at = sources; at < sources + sizeof sources / sizeof *sources; at++) {
        size_t ending = strlen(at->ending);
        if (length < ending || strcmp(signature + length - ending, at->ending) != 0)
            continue;
        for (const struct counter *known = counters; known < counters + COUNTERS_MAX; known++) {
            if (known->source && (*jni)->IsSameObject(jni, known->class, class))
                return;
        }
        size_t index = counter_count++;
        if (index < COUNTERS_MAX && (counters[index].class = (*jni)->NewWeakGlobalRef(jni, class)))
            counters[index].source = at;
    }
}

/* JNI would initialize the class to find a field, and throw if there is none. */
static void find_field(jvmtiEnv *jvmti, jclass class, struct counter *counter)
{
    const struct source *source = counter->source;
    jint status = 0, count = 0;
    jfieldID *fields = NULL;
    if ((*jvmti)->GetClassStatus(jvmti, class, &status) || !(status & JVMTI_CLASS_STATUS_INITIALIZED) ||
        (*jvmti)->GetClassFields(jvmti, class, &count, &fields))
        return;
    for (jint i = 0; i < count; i++) {
        char *name = NULL, *type = NULL;
        jint modifiers = 0;
        if ((*jvmti)->GetFieldModifiers(jvmti, class, fields[i], &modifiers) || !(modifiers & 8 /* static */) ||
            (*jvmti)->GetFieldName(jvmti, class, fields[i], &name, &type, NULL))
            continue;
        if (strcmp(name, source->field) == 0 &&
            strcmp(type, source->atomic ? "Ljava/util/concurrent/atomic/AtomicLong;" : "J") == 0)
            counter->field = fields[i];
        (*jvmti)->Deallocate(jvmti, (unsigned char *)name);
        (*jvmti)->Deallocate(jvmti, (unsigned char *)type);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)fields);
    counter->missing = !counter->field;
}

static jlong read_atomic(JNIEnv *jni, jobject number)
{
    jfieldID value = number ? (*jni)->GetFieldID(jni, (*jni)->GetObjectClass(jni, number), "value", "J") : NULL;
    return jni_util_failed(jni) || !value ? 0 : (*jni)->GetLongField(jni, number, value);
}

static jlong read_counter(jvmtiEnv *jvmti, JNIEnv *jni, struct counter *counter)
{
    const struct source *source = counter->source;
    jclass class = (*jni)->NewLocalRef(jni, counter->class);
    if (class && !counter->field)
        find_field(jvmti, class, counter);
    if (!class || !counter->field)
        return 0;
    return source->atomic ? read_atomic(jni, (*jni)->GetStaticObjectField(jni, class, counter->field))
                          : (*jni)->GetStaticLongField(jni, class, counter->field);
}

void pools_read(jvmtiEnv *jvmti, JNIEnv *jni, uint64_t gauges[WIRE_GAUGES])
{
    gauges[WIRE_DIRECT] = gauges[WIRE_DIRECT_MAX] = gauges[WIRE_MAPPED] = 0;
    for (struct counter *counter = counters; counter < counters + COUNTERS_MAX; counter++) {
        const struct source *source = counter->source;
        if (!source || counter->missing || !jni_util_push_frame(jni))
            continue;
        jlong value = read_counter(jvmti, jni, counter);
        gauges[source->gauge] += value > 0 && value < (jlong)1 << 56 ? (uint64_t)value : 0;
        (*jni)->PopLocalFrame(jni, NULL);
    }
}
