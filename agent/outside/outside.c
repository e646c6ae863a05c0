#include "agent/outside/outside.h"

#include "agent/native/native.h"
#include "agent/outside/thread_watch.h"

#include <sys/param.h>

enum {
    EVERY_MS = 1000,
    REST = 1000, /* times as long as a reading took, so that they cost 0.1% of a core */
    SOONER = 20,
    LOADER_BYTES = 256 * 1024, /* what one may well hold */
};

struct sweep {
    JNIEnv *jni;
    const struct fates *fates;
};

static bool has_ended(void *context, const struct outsider *sample)
{
    const struct sweep *sweep = context;
    if (sample->kind == WIRE_KIND_THREADS)
        return thread_watch_has_ended(sweep->jni, sample);
    if (sample->kind == WIRE_KIND_CLASSES)
        return (*sweep->jni)->IsSameObject(sweep->jni, sample->handle, NULL);
    return sweep->fates ? native_has_ended(sample, sweep->fates->time_ms, &sweep->fates->buffers)
                        : native_has_ended(sample, 0, NULL);
}

static void let_go(void *context, const struct outsider *sample)
{
    JNIEnv *jni = ((const struct sweep *)context)->jni;
    if (sample->kind == WIRE_KIND_THREADS || sample->kind == WIRE_KIND_CLASSES)
        (*jni)->DeleteWeakGlobalRef(jni, sample->handle);
    else
        native_let_go(sample);
}

void outside_sweep(struct outside *outside, JNIEnv *jni, const struct fates *fates)
{
    ledger_sweep_outsiders(outside->ledger, &(struct outsiders_judge){has_ended, let_go, &(struct sweep){jni, fates}},
                           host_time_ms(&outside->host));
}

/* One slow reading may have been bad luck. */
static bool read_if_rested(struct outside *outside, JNIEnv *jni, uint64_t sooner)
{
    uint64_t now_ms = host_time_ms(&outside->host), cost_ns = MIN(outside->costs_ns[0], outside->costs_ns[1]);
    if (outside->costs_ns[0] > 0 && now_ms < outside->read_ms + MAX(EVERY_MS, cost_ns * REST / NS_PER_MS) / sooner)
        return false;
    uint64_t start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    gauges_read(&outside->gauges, &outside->host, jni, outside->heap);
    outside_sweep(outside, jni, NULL);
    outside->costs_ns[1] = outside->costs_ns[0];
    outside->costs_ns[0] = clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns + 1;
    outside->read_ms = now_ms;
    return true;
}

bool outside_follow(struct outside *outside, JNIEnv *jni)
{
    native_follow();
    if (ledger_has_many_outsiders(outside->ledger))
        outside_sweep(outside, jni, NULL);
    /* With no daemon, nobody would keep a reading. */
    return ledger_connection(outside->ledger, &(uint64_t){0}) && read_if_rested(outside, jni, 1);
}

void outside_catch_up(struct outside *outside, JNIEnv *jni)
{
    if (!read_if_rested(outside, jni, SOONER))
        outside_sweep(outside, jni, NULL);
}

void outside_report(const struct outside *outside, struct wire_status *status)
{
    status->gauges[WIRE_NATIVE] = native_is_on();
    for (size_t i = WIRE_MEMORY_MS; i <= WIRE_MEMORY_ROOM; i++)
        status->gauges[i] = outside->gauges.values[i];
}

double outside_collectable_bytes(const struct outside *outside)
{
    const uint64_t *values = outside->gauges.values;
    return (double)(values[WIRE_DIRECT] + values[WIRE_MAPPED] + values[WIRE_LOADERS] * LOADER_BYTES);
}
