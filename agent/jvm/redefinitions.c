#include "agent/jvm/redefinitions.h"

#include "agent/base/jni_util.h"

#include <stdatomic.h>

static struct {
    jvmtiEnv *jvmti;
    _Atomic(jfieldID) count_field; /* set last */
} source;

void redefinitions_open(jvmtiEnv *jvmti, JNIEnv *jni)
{
    source.jvmti = jvmti;
    jclass class = (*jni)->FindClass(jni, "java/lang/Class");
    jfieldID field = jni_util_failed(jni) ? NULL : (*jni)->GetFieldID(jni, class, "classRedefinedCount", "I");
    source.count_field = jni_util_failed(jni) ? NULL : field;
}

uint32_t redefinitions_count(JNIEnv *jni, const jvmtiFrameInfo *frames, size_t depth)
{
    jfieldID field = source.count_field;
    if (!field || !jni || (*jni)->PushLocalFrame(jni, (jint)depth) != JNI_OK)
        return 0;
    uint32_t sum = 0;
    for (size_t i = 0; i < depth; i++) {
        jclass class = NULL;
        if ((*source.jvmti)->GetMethodDeclaringClass(source.jvmti, frames[i].method, &class) == JVMTI_ERROR_NONE)
            sum += (uint32_t)(*jni)->GetIntField(jni, class, field);
    }
    (*jni)->PopLocalFrame(jni, NULL);
    return sum;
}
