#include "agent/confirm/confirmer.h"

#include "agent/base/hotspot.h"
#include "agent/base/process.h"

enum {
    LOOK_EVERY_MS = 1000
};

static bool start_cycle(struct confirmer *confirmer)
{
    return g1_cycle_start(&confirmer->cycle, gc_watch_news(confirmer->watch), host_time_ms(&confirmer->host));
}

static bool start_census(struct confirmer *confirmer, JNIEnv *jni, uint64_t connection)
{
    confirmer->fork.resident_bytes = process_resident_bytes();
    confirmer->fork.usual_pause_us = gc_watch_mean_pause_us(confirmer->watch);
    return (confirmer->schedule.always || schedule_allows_fork(confirmer->fork)) &&
           runner_start_confirming(confirmer->runner, jni, connection);
}

/* Returns whether it is done or under way. */
static bool confirm(struct confirmer *confirmer, JNIEnv *jni, uint64_t connection)
{
    /* A fork gives no copy of its heap, and what JVMTI forces there is a concurrent cycle like any other. */
    if (hotspot_is_on("UseZGC")) {
        bool collected = !gc_watch_force(confirmer->watch, jni);
        confirmer->count += collected;
        return collected;
    }
    if (confirmer->schedule.always || confirmer->cycle_failed)
        return start_census(confirmer, jni, connection) || start_cycle(confirmer);
    return start_cycle(confirmer) || start_census(confirmer, jni, connection);
}

/* Returns whether a cycle is still awaited. */
static bool follow_cycle(struct confirmer *confirmer, const struct gc_watch_news *news, uint64_t now_ms)
{
    enum g1_cycle_state state = g1_cycle_follow(&confirmer->cycle, news, now_ms);
    confirmer->count += state == G1_CYCLE_DONE;
    if (state == G1_CYCLE_FAILED) {
        confirmer->cycle_failed = true;
        schedule_failed(&confirmer->schedule);
    }
    return state == G1_CYCLE_AWAITED;
}

void confirmer_follow(struct confirmer *confirmer, JNIEnv *jni, bool sampling, double collectable_bytes)
{
    const struct gc_watch_news *news = gc_watch_news(confirmer->watch);
    uint64_t now_ms = host_time_ms(&confirmer->host), connection = 0;
    /* With no daemon, nobody would keep the result. */
    if (follow_cycle(confirmer, news, now_ms) || confirmer->mode == AGENT_OPTIONS_NEVER || !sampling ||
        now_ms < confirmer->next_look_ms || news->unswept.collection || runner_is_busy(confirmer->runner) ||
        !ledger_connection(confirmer->ledger, &connection))
        return;
    confirmer->next_look_ms = now_ms + LOOK_EVERY_MS;
    confirmer->schedule.always = confirmer->mode == AGENT_OPTIONS_ALWAYS;
    struct schedule_look look = {now_ms,         news->heap_after_collection,       news->heap.max,
                                 news->examined, ledger_samples(confirmer->ledger), collectable_bytes};
    if (schedule_is_due(&confirmer->schedule, &look) && !confirm(confirmer, jni, connection))
        schedule_failed(&confirmer->schedule);
}

void confirmer_census_ended(struct confirmer *confirmer, const struct runner_end *end)
{
    if (end->fork_us > 0) {
        confirmer->fork.last_pause_us = end->fork_us;
        confirmer->fork.last_resident_bytes = process_resident_bytes();
    }
    if (end->cause != WIRE_CENSUS_CONFIRM || end->gave_way)
        return;
    confirmer->count += end->fates.known;
    if (!end->fates.known && !start_cycle(confirmer))
        schedule_failed(&confirmer->schedule);
}
