#include "agent/holders/holders.h"

#include "agent/base/clock.h"
#include "agent/base/hotspot.h"
#include "agent/base/shutdown.h"
#include "agent/holders/answer.h"
#include "agent/holders/search.h"
#include "agent/ledger/ledger.h"
#include "wire/max_pause.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    /* A node costs about 120 bytes with its tag and edges, so they take at most 6% of a heap over 600 MB. */
    HEAP_BYTES_PER_NODE = 2048,
    NODES_MIN = 300000,
    NODES_MAX = 4000000,
    /* The JVM's stack of objects to visit doubles as it grows, which takes 12 bytes a place at that moment. */
    HEAP_BYTES_PER_PLACE = 400,
    PLACES_MIN = 1 << 20,
    /*
     * The JVM looks up every object in its table of tags, several times. The table is small and crowded until it has
     * about this many, and then grows to 76,831 buckets. With 4,500 tags a first pass took 1.2 to 2.1 times as long.
     */
    TAGS_THAT_GROW_TABLE = 10000,
    TAGS_THAT_GROW_OLD_TABLE = 20000,
    UNSEEN_OBJECT_BYTES = 32,
};

/*
 * Before JDK 21 the JVM ends even an aborted pass by going through all objects, the dead ones too. The times are the
 * highest that docs/performance.md has. ZGC and Shenandoah do it by following references.
 */
static double fixed_cost_ms(const struct holders_request *request)
{
    if (request->jdk >= 21)
        return 0;
    struct ledger_totals totals = ledger_totals(request->ledger);
    double objects = totals.objects + fmax(0, (double)request->heap_used - totals.bytes) / UNSEEN_OBJECT_BYTES;
    double ns_per_object = hotspot_is_on("UseZGC") || hotspot_is_on("UseShenandoahGC") ? 70 : 20;
    return objects * ns_per_object / NS_PER_MS;
}

static bool open_search(struct search *search, jvmtiEnv *jvmti)
{
    const struct holders_request *request = search->request;
    uint32_t nodes = (uint32_t)fmin(fmax((double)request->heap_used / HEAP_BYTES_PER_NODE, NODES_MIN), NODES_MAX);
    uint32_t places = PLACES_MIN;
    while (places < INT32_MAX / 2 && (uint64_t)places * 2 * HEAP_BYTES_PER_PLACE <= request->heap_used)
        places *= 2;
    search->catalog = (struct catalog){.jvmti = jvmti, .jni = request->jni, .graph = &search->graph};
    search->walk = (struct walk){
        .graph = &search->graph,
        .catalog = &search->catalog,
        .cancelled = request->cancelled,
        .eager_min = request->jdk < 17 ? TAGS_THAT_GROW_OLD_TABLE : TAGS_THAT_GROW_TABLE,
        .eager_max = nodes / 8 * 7,
        .slice_length = places / 16 * 15,
        .near = calloc(WALK_BLOCKS / 8, 1),
    };
    search->steps = steps_new();
    return graph_open(&search->graph, nodes) && search->walk.near && search->steps && catalog_open(&search->catalog);
}

static void tag_samples(struct search *search)
{
    const struct holders_request *request = search->request;
    JNIEnv *jni = request->jni;
    for (size_t i = 0; i < request->command->count; i++) {
        void *handle = ledger_object(request->ledger, request->command->numbers[i]);
        jobject object = handle ? tracker_object(request->tracker, jni, handle) : NULL;
        search->samples[i] = catalog_node(&search->catalog, object);
        (*jni)->DeleteLocalRef(jni, object);
    }
}

static void close_search(struct search *search)
{
    chains_free(&search->chains);
    steps_free(search->steps);
    catalog_close(&search->catalog);
    graph_close(&search->graph);
    free(search->walk.near);
    free(search);
}

static const char *search_with(const struct holders_request *request, jvmtiEnv *jvmti, double allowance_ms)
{
    struct search *search = calloc(1, sizeof *search);
    if (!search)
        return "there is not enough memory for the search";
    search->request = request;
    search->allowance_ns = (uint64_t)(allowance_ms * NS_PER_MS);
    bool done = open_search(search, jvmti);
    if (done) {
        tag_samples(search);
        done = search_run(search);
    }
    if (done) {
        if (!answer_chains(request, search->samples, &search->graph, &search->chains, search->steps))
            search->result.end = WIRE_WALK_MEMORY;
        ledger_answer(request->ledger, request->connection, &(struct wire_record){WIRE_WALK, .walk = search->result});
    }
    close_search(search);
    if (*request->cancelled)
        return SHUTDOWN_REFUSAL;
    return done ? NULL : "the JVM did not let its heap be walked, or there was not enough memory for the search";
}

const char *holders_find(const struct holders_request *request, char error[HOLDERS_ERROR_SIZE])
{
    double limit_ms = (double)request->command->max_pause_ms, fixed_ms = fixed_cost_ms(request);
    if (fixed_ms > limit_ms * 0.75) {
        snprintf(
            error, HOLDERS_ERROR_SIZE,
            "before JDK 21 even an aborted walk of this heap may pause it for %.0f ms, which leaves no time within "
            "%.0f ms; nothing was paused. Allow more with --max-pause %.0f",
            ceil(fixed_ms), limit_ms, fmin(ceil(fixed_ms * 4 / 100) * 100, WIRE_PAUSE_MAX_MS));
        return error;
    }
    jvmtiEnv *jvmti = catalog_new_environment(request->jni);
    if (!jvmti)
        return "the JVM gave the agent no means to walk its heap";
    const char *problem = search_with(request, jvmti, limit_ms * 0.95 - fixed_ms);
    (*jvmti)->DisposeEnvironment(jvmti);
    return problem;
}
