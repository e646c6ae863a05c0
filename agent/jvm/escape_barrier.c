#include "agent/jvm/escape_barrier.h"

#include "agent/base/hotspot.h"

#include <link.h>

enum {
    FIRST_JDK = 16,
    THREADS_MAX = 32,  /* with ten such frames each, these cost about 20 ms */
    RESERVE_SHARE = 8, /* of the heap, which the collector may call free and yet have no room in */
    TAGGED_THREADS = 8,
    FILTER = 0x5a3c0000 | JVMTI_HEAP_FILTER_UNTAGGED, /* the JVM ignores the high bits, which make it easy to find */
};

/* How HotSpot keeps the arguments of the walk that is under way, in a static variable. */
struct arguments {
    bool in_use;
    jint filter;
    const void *class;
    const jvmtiHeapCallbacks *callbacks;
};

struct detour {
    jvmtiHeapCallbacks callbacks;
    jvmtiHeapReferenceCallback callback;
    void *context;
    uintptr_t low, high; /* the JVM's static variables */
    bool unfiltered;
};

static int find_variables(struct dl_phdr_info *library, size_t size, void *context)
{
    struct detour *detour = context;
    uintptr_t known = detour->low;
    for (const ElfW(Phdr) *part = library->dlpi_phdr; part < library->dlpi_phdr + library->dlpi_phnum; part++) {
        uintptr_t start = library->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_LOAD && part->p_flags & PF_W && known - start < part->p_memsz) {
            detour->low = (start + 7) / 8 * 8;
            detour->high = start + part->p_memsz;
            return true;
        }
    }
    return false;
}

static bool take_filter_off(const struct detour *detour)
{
    for (uintptr_t at = detour->low; at + sizeof(struct arguments) <= detour->high; at += 8) {
        struct arguments *found = (struct arguments *)at; // NOLINT(performance-no-int-to-ptr)
        if (found->callbacks == &detour->callbacks && !found->class && found->filter == FILTER) {
            found->filter = 0;
            return true;
        }
    }
    return false;
}

/* The JVM's first root is its oldest thread, so the filter has hidden nothing yet. */
static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag,
                                 jlong referrer_class_tag, jlong size, jlong *tag, jlong *referrer_tag, jint length,
                                 void *context)
{
    struct detour *detour = context;
    detour->unfiltered = detour->unfiltered || (kind == JVMTI_HEAP_REFERENCE_THREAD && take_filter_off(detour));
    if (!detour->unfiltered)
        return JVMTI_VISIT_ABORT;
    return detour->callback(kind, info, class_tag, referrer_class_tag, size, tag, referrer_tag, length,
                            detour->context);
}

/* The oldest come first, and among them are some that never end. */
static bool tag_oldest(jvmtiEnv *jvmti, const jthread *threads, jint count, jlong tag)
{
    bool tagged = count > 0;
    for (jint i = 0; i < count && i < TAGGED_THREADS; i++)
        tagged &= (*jvmti)->SetTag(jvmti, threads[i], tag) == JVMTI_ERROR_NONE;
    return tagged;
}

/* Returns whether the caller's callback was reached. */
static bool try_detour(jvmtiEnv *jvmti, JNIEnv *jni, bool heap_is_full, struct detour *detour)
{
    jint count = 0;
    jthread *threads = NULL;
    if (!jni_util_push_frame(jni))
        return false;
    if ((*jvmti)->GetAllThreads(jvmti, &count, &threads) == JVMTI_ERROR_NONE) {
        jni_util_expect_references(jni, count);
        detour->low = (uintptr_t)hotspot_symbol("gHotSpotVMStructs");
        if ((heap_is_full || count > THREADS_MAX) && dl_iterate_phdr(find_variables, detour)) {
            if (tag_oldest(jvmti, threads, count, 1))
                (*jvmti)->FollowReferences(jvmti, FILTER, NULL, NULL, &detour->callbacks, detour);
            tag_oldest(jvmti, threads, count, 0);
        }
        (*jvmti)->Deallocate(jvmti, (unsigned char *)threads);
    }
    (*jni)->PopLocalFrame(jni, NULL);
    return detour->unfiltered;
}

void escape_barrier_follow(const struct host *host, JNIEnv *jni, const struct jni_util_heap *heap,
                           jvmtiHeapReferenceCallback callback, void *context)
{
    jvmtiEnv *jvmti = host->jvmti;
    struct detour detour = {
        .callbacks.heap_reference_callback = on_reference, .callback = callback, .context = context};
    bool heap_is_full = heap->used + heap->max / RESERVE_SHARE > heap->max;
    if (host->jdk < FIRST_JDK || !try_detour(jvmti, jni, heap_is_full, &detour))
        (*jvmti)->FollowReferences(jvmti, 0, NULL, NULL, &(jvmtiHeapCallbacks){.heap_reference_callback = callback},
                                   context);
}
