#include "agent/gc/tracker.h"

#include "agent/base/hotspot.h"
#include "agent/base/jni_util.h"
#include "agent/gc/humongous.h"

enum {
    HUMONGOUS_MIN = 512 * 1024, /* half of the smallest region */
    /* Young cycles of generational ZGC take weak references for strong. Samples under this size add up to little. */
    ZGC_NOTABLE = 4 * 1024,
    ZGC_ALWAYS_GENERATIONAL = 24,
};

void tracker_open(struct tracker *tracker, jvmtiEnv *jvmti, int jdk)
{
    if (hotspot_is_on("UseG1GC")) {
        const size_t *region = hotspot_flag("G1HeapRegionSize");
        tracker->lingering_size = region && *region / 2 > HUMONGOUS_MIN ? *region / 2 + 1 : HUMONGOUS_MIN + 1;
        tracker->humongous = humongous_new(jvmti);
    } else if (hotspot_is_on("UseZGC") && (jdk >= ZGC_ALWAYS_GENERATIONAL || hotspot_is_on("ZGenerational"))) {
        tracker->lingering_size = ZGC_NOTABLE;
        tracker->all_linger = true;
    }
}

void tracker_pause_started(const struct tracker *tracker)
{
    if (tracker->humongous)
        humongous_pause_started(tracker->humongous);
}

void tracker_pause_ended(const struct tracker *tracker)
{
    if (tracker->humongous)
        humongous_pause_ended(tracker->humongous);
}

static bool is_watch(const struct tracker *tracker, const void *handle)
{
    return tracker->humongous && humongous_owns(tracker->humongous, handle);
}

void *tracker_follow(const struct tracker *tracker, JNIEnv *jni, jobject object, uint64_t size)
{
    struct humongous *humongous = tracker->humongous;
    void *handle = humongous && humongous_is(humongous, size) ? humongous_watch(humongous, object) : NULL;
    if (!handle)
        handle = (*jni)->NewWeakGlobalRef(jni, object);
    if (!handle)
        jni_util_failed(jni);
    return handle;
}

bool tracker_lingers(const struct tracker *tracker, const void *handle, uint64_t size)
{
    return tracker->lingering_size > 0 && size >= tracker->lingering_size && !is_watch(tracker, handle);
}

bool tracker_is_dead(const struct tracker *tracker, JNIEnv *jni, void *handle)
{
    return is_watch(tracker, handle) ? humongous_is_dead(tracker->humongous, handle)
                                     : (*jni)->IsSameObject(jni, handle, NULL);
}

void tracker_release(const struct tracker *tracker, JNIEnv *jni, void *handle)
{
    if (is_watch(tracker, handle))
        humongous_release(tracker->humongous, handle);
    else
        (*jni)->DeleteWeakGlobalRef(jni, handle);
}

bool tracker_address(const struct tracker *tracker, const void *handle, uintptr_t *address)
{
    bool watched = is_watch(tracker, handle);
    if (watched)
        *address = humongous_address(handle);
    return watched;
}
