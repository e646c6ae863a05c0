#include "agent/native/unsafe.h"

#include "agent/base/hotspot.h"
#include "agent/base/jni_util.h"
#include "agent/jvm/rebind.h"
#include "agent/native/blocks.h"
#include "agent/native/library.h"

#define UNSAFE "jdk/internal/misc/Unsafe"

enum {
    LAST_JDK = 25 /* in which a jmethodID is the address of a pointer to the Method */
};

typedef jlong(JNICALL *allocate_function)(JNIEnv *jni, jobject unsafe, jlong first, jlong second);

static rebind_function real_allocate, real_reallocate;
static void (*take_hit)(const struct hooks_hit *hit);

static jlong pass_on(rebind_function real, JNIEnv *jni, jobject unsafe, jlong first, jlong second)
{
    struct hooks_hit hit;
    hit.address = 0;
    hooks_defer(&hit);
    jlong address = ((allocate_function)real)(jni, unsafe, first, second);
    hooks_defer(NULL);
    /* Some other block may have been hit, such as a table of the JVM's tracking. */
    if (hit.address && (uintptr_t)address - hit.address < hit.size) {
        blocks_set_header((uintptr_t)address - hit.address);
        hooks_take(&hit, take_hit);
    }
    return address;
}

static jlong JNICALL allocate(JNIEnv *jni, jobject unsafe, jlong size)
{
    return pass_on(real_allocate, jni, unsafe, size, 0);
}

static jlong JNICALL reallocate(JNIEnv *jni, jobject unsafe, jlong address, jlong size)
{
    return pass_on(real_reallocate, jni, unsafe, address, size);
}

/* HotSpot keeps a native method's function right after its Method. NULL unless that is one of libjvm's. */
static rebind_function function_of(JNIEnv *jni, const char *name, const char *signature)
{
    jclass class = (*jni)->FindClass(jni, UNSAFE);
    jmethodID id = jni_util_failed(jni) ? NULL : (*jni)->GetMethodID(jni, class, name, signature);
    uint64_t size = hotspot_size("Method");
    if (jni_util_failed(jni) || !id || size == 0)
        return NULL;
    (*jni)->DeleteLocalRef(jni, class);
    rebind_function function = *(const rebind_function *)(const void *)(*(const char *const *)(void *)id + size);
    struct library jvm;
    const Elf64_Phdr *segment = library_at((uintptr_t)hotspot_symbol("JNI_CreateJavaVM"), &jvm)
                                    ? library_segment(&jvm, PT_LOAD, (uintptr_t)function)
                                    : NULL;
    return segment && segment->p_flags & PF_X ? function : NULL;
}

static void switch_method(JNIEnv *jni, const char *name, const char *signature, rebind_function *real,
                          rebind_function wrapper)
{
    if (!*real && wrapper)
        *real = function_of(jni, name, signature);
    if (*real)
        rebind(jni, UNSAFE, name, signature, wrapper ? wrapper : *real);
}

void unsafe_switch(JNIEnv *jni, int jdk, void (*take)(const struct hooks_hit *hit), bool on)
{
    take_hit = take;
    if (jdk > LAST_JDK)
        return;
    switch_method(jni, "allocateMemory0", "(J)J", &real_allocate, on ? (rebind_function)allocate : NULL);
    switch_method(jni, "reallocateMemory0", "(JJ)J", &real_reallocate, on ? (rebind_function)reallocate : NULL);
}
