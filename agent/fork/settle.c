#include "agent/fork/settle.h"

#include "agent/base/hotspot.h"
#include "agent/fork/fates.h"

#include <stdlib.h>

enum {
    PAUSE_MAX_MS = 10 * 1000,
    OBJECTS_MAX = 50 * 1000 * 1000, /* more would take longer than that */
};

static void report(const struct walk_jvm *jvm, struct result *result)
{
    struct fates fates = fates_of(result);
    struct ledger_samples samples = ledger_samples(jvm->ledger);
    bool *unreached = fates.known ? calloc(samples.count + 1, sizeof *unreached) : NULL;
    for (size_t i = 0; unreached && i < samples.count; i++)
        unreached[i] = fates_is_dead(&fates, samples.items[i].number);
    uint64_t connection = 0;
    result->begin.cause = WIRE_CENSUS_EXIT;
    if (unreached)
        ledger_report_unreached(jvm->ledger, unreached, fates.time_ms);
    if (unreached && ledger_connection(jvm->ledger, &connection))
        result_send(result, jvm->ledger, connection);
    free(unreached);
    free(fates.unreached);
}

void settle_report(const struct walk_jvm *jvm, JNIEnv *jni)
{
    /* A walk first allocates the objects that the JIT has taken apart, and these two have stopped: it could stall. */
    if (hotspot_is_on("UseZGC") || hotspot_is_on("UseShenandoahGC") || ledger_totals(jvm->ledger).objects > OBJECTS_MAX)
        return;
    struct headroom headroom;
    char error[LAYOUT_ERROR_SIZE];
    headroom_open(&headroom, "");
    if (!headroom_allows_walk(&headroom, jvm->news->heap.used, error))
        return;
    struct walk_job job = {
        .jvm = jvm, .jni = jni, .layout = layout_prepare(&jvm->host, jni, error), .result = result_new()};
    if (job.layout && job.result) {
        walk_in_jvm(&job, (struct walk_limit){&headroom, PAUSE_MAX_MS, "", true});
        if (job.result->state == RESULT_DONE)
            report(jvm, job.result);
    }
    layout_release(job.layout, jni);
    result_free(job.result);
}
