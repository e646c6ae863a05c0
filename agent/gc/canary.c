#include "agent/gc/canary.h"

#include "agent/base/jni_util.h"

enum {
    RIPENING = 16, /* collections; an object's age has four bits */
    TRIAL = 2,     /* the first of them may have begun while the canary was still held */
};

bool canary_place(struct canary *canary, JNIEnv *jni, uint64_t collections)
{
    if (canary->weak)
        return true;
    canary->weak = jni_util_new_weak_array(jni, &canary->strong);
    canary->due = collections + RIPENING;
    return canary->weak != NULL;
}

uint64_t canary_look(struct canary *canary, JNIEnv *jni, uint64_t collections, uint64_t now_ms)
{
    if (!canary->weak || collections < canary->due)
        return 0;
    if (canary->strong) {
        (*jni)->DeleteGlobalRef(jni, canary->strong);
        canary->strong = NULL;
        canary->due = collections + TRIAL;
        return 0;
    }
    if (!(*jni)->IsSameObject(jni, canary->weak, NULL)) {
        canary->alive_ms = now_ms;
        return 0;
    }
    uint64_t alive_ms = canary->alive_ms;
    (*jni)->DeleteWeakGlobalRef(jni, canary->weak);
    *canary = (struct canary){0};
    return alive_ms;
}
