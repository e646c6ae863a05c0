#include "agent/holders/reach.h"

#include "agent/base/clock.h"
#include "agent/base/hotspot.h"
#include "agent/holders/catalog.h"

#include <stdlib.h>

enum {
    PAUSE_MAX_MS = 10 * 1000,
    OBJECTS_MAX = 50 * 1000 * 1000, /* more would take longer than that */
    CATALOG_NODES = 1 << 20,
    CLOCK_EVERY = 512, /* references */
};

#define FIRST_SAMPLE_TAG ((jlong)1 << 32) /* above the catalog's */

struct reach {
    struct catalog catalog;
    bool *unreached; /* by a sample's place in the ledger */
    uint64_t references, deadline_ns;
    bool aborted;
};

static const struct catalog_class *class_of(const struct reach *reach, jlong tag)
{
    return &reach->catalog.classes[tag < reach->catalog.class_end ? tag : 0];
}

static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag,
                                 jlong referrer_class_tag, jlong size,
                                 jlong *tag_ptr,          // NOLINT(readability-non-const-parameter): JVMTI's type
                                 jlong *referrer_tag_ptr, // NOLINT(readability-non-const-parameter)
                                 jint length, void *context)
{
    struct reach *reach = context;
    if (++reach->references % CLOCK_EVERY == 0 && clock_ns(CLOCK_MONOTONIC) > reach->deadline_ns) {
        reach->aborted = true;
        return JVMTI_VISIT_ABORT;
    }
    if (kind == JVMTI_HEAP_REFERENCE_FIELD && catalog_is_weak(class_of(reach, referrer_class_tag), info->field.index))
        return 0;
    if (*tag_ptr >= FIRST_SAMPLE_TAG)
        reach->unreached[*tag_ptr - FIRST_SAMPLE_TAG] = false;
    return class_of(reach, class_tag)->sort == CATALOG_LEAF ? 0 : JVMTI_VISIT_OBJECTS;
}

/* A sample that the catalog has tagged is a class, a loader or a thread, and counts as reached. */
static void tag_samples(struct reach *reach, const struct tracker *tracker, const struct tracked *samples, size_t count)
{
    JNIEnv *jni = reach->catalog.jni;
    jvmtiEnv *jvmti = reach->catalog.jvmti;
    for (size_t i = 0; i < count; i++) {
        jobject object = tracker_object(tracker, jni, samples[i].object);
        jlong tag = 0;
        reach->unreached[i] = !object || (!(*jvmti)->GetTag(jvmti, object, &tag) && tag == 0 &&
                                          !(*jvmti)->SetTag(jvmti, object, FIRST_SAMPLE_TAG + (jlong)i));
        (*jni)->DeleteLocalRef(jni, object);
    }
}

void reach_report(const struct host *host, JNIEnv *jni, struct ledger *ledger, const struct tracker *tracker)
{
    /* A walk first allocates the objects that the JIT has taken apart, and these two have stopped: it could stall. */
    if (hotspot_is_on("UseZGC") || hotspot_is_on("UseShenandoahGC"))
        return;
    size_t count = 0;
    const struct tracked *samples = ledger_samples(ledger, &count);
    jvmtiEnv *jvmti = ledger_totals(ledger).objects <= OBJECTS_MAX ? catalog_new_environment(jni) : NULL;
    if (!jvmti)
        return;
    struct graph graph = {0};
    struct reach reach = {.catalog = {.jvmti = jvmti, .jni = jni, .graph = &graph},
                          .unreached = calloc(count + 1, sizeof(bool))};
    if (reach.unreached && graph_open(&graph, CATALOG_NODES) && catalog_open(&reach.catalog)) {
        tag_samples(&reach, tracker, samples, count);
        reach.deadline_ns = clock_ns(CLOCK_MONOTONIC) + (uint64_t)PAUSE_MAX_MS * NS_PER_MS;
        jvmtiHeapCallbacks callbacks = {.heap_reference_callback = on_reference};
        if (!(*jvmti)->FollowReferences(jvmti, 0, NULL, NULL, &callbacks, &reach) && !reach.aborted)
            ledger_report_unreached(ledger, reach.unreached, host_time_ms(host));
    }
    catalog_close(&reach.catalog);
    graph_close(&graph);
    free(reach.unreached);
    (*jvmti)->DisposeEnvironment(jvmti);
}
