/*
 * One pass over the heap, for the benchmarks to compare the search for holders with. Attached with "all", it tags
 * every object, as a search in a single pass would have to. With "abort", it gives up just after the roots.
 */
#include <jvmti.h>
#include <stdbool.h>
#include <string.h>

// NOLINTBEGIN(readability-non-const-parameter): JVMTI gives the signature
static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag,
                                 jlong referrer_class_tag, jlong size, jlong *tag, jlong *referrer_tag, jint length,
                                 void *context)
// NOLINTEND(readability-non-const-parameter)
{
    jlong *count = context;
    /* A pass that ends among the roots has marked nothing, so the JVM skips the clean-up that is to be measured. */
    if (!count)
        return referrer_tag ? JVMTI_VISIT_ABORT : JVMTI_VISIT_OBJECTS;
    if (*tag == 0)
        *tag = ++*count;
    return JVMTI_VISIT_OBJECTS;
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved)
{
    jvmtiEnv *jvmti = NULL;
    if (!options || (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return JNI_ERR;
    jlong count = 0;
    jvmtiHeapCallbacks callbacks = {.heap_reference_callback = on_reference};
    bool failed =
        (*jvmti)->AddCapabilities(jvmti, &(jvmtiCapabilities){.can_tag_objects = 1}) ||
        (*jvmti)->FollowReferences(jvmti, 0, NULL, NULL, &callbacks, strcmp(options, "all") == 0 ? &count : NULL);
    (*jvmti)->DisposeEnvironment(jvmti);
    return failed ? JNI_ERR : JNI_OK;
}
