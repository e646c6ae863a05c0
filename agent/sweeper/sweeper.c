#include "agent/sweeper/sweeper.h"

#include "agent/base/clock.h"
#include "agent/base/hotspot.h"
#include "agent/base/process.h"
#include "agent/gc/sentinels.h"
#include "agent/holders/reach.h"
#include "agent/ledger/ledger.h"
#include "agent/ledger/sender.h"
#include "agent/sampling/sampler.h"
#include "agent/sampling/thinning.h"
#include "agent/sweeper/sweeper_private.h"

#include <stdlib.h>

enum {
    STATUS_EVERY_MS = 1000,
    SETTLE_PATIENCE_MS = 2000,
    RESERVE_REGIONS = 5,  /* G1 needs an empty one, and class sharing and compaction leave some half full */
    QUIET_MS = 1000,      /* after a pause that cleared no sentinel, such as G1's Remark, sweep this much later */
    REST_PER_SWEEP = 500, /* rest this many times as long as a sweep took, so that sweeps cost 0.2% of a core */
};

struct sweeper *sweeper_new(struct agent *agent)
{
    struct sweeper *sweeper = malloc(sizeof *sweeper);
    if (sweeper)
        *sweeper = (struct sweeper){
            .agent = agent, .orders_lock = PTHREAD_MUTEX_INITIALIZER, .busy = PTHREAD_MUTEX_INITIALIZER};
    return sweeper;
}

struct sweep {
    const struct sweeper *sweeper;
    uint64_t now_ms;
};

static bool is_dead(void *context, const struct tracked *sample)
{
    const struct sweep *sweep = context;
    JNIEnv *jni = sweep->sweeper->jni;
    struct thinning *thinning = sweep->sweeper->agent->thinning;
    bool dead = tracker_is_dead(&sweep->sweeper->agent->tracker, jni, sample->object);
    if (dead)
        thinning_died(thinning, sample->site, sample->size, sample->live_weight);
    else if (sample->number < sweep->sweeper->examined.below)
        thinning_survived(thinning, sample->site, sample->size, sample->live_weight, sweep->now_ms - sample->time_ms);
    return dead;
}

static void let_go(void *context, void *object)
{
    const struct sweeper *sweeper = ((const struct sweep *)context)->sweeper;
    tracker_release(&sweeper->agent->tracker, sweeper->jni, object);
}

static void sweep_samples(struct sweeper *sweeper)
{
    struct agent *agent = sweeper->agent;
    uint64_t start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    struct sweep sweep = {sweeper, agent_time_ms(sweeper->agent)};
    /*
     * Young samples are left alone, since under -Xcheck:jni testing one while the collector marks makes it survive. The
     * exception is a heap that has long been too full for a sentinel. ZGC's is, briefly, in every hurried cycle.
     */
    bool blind = sweep.now_ms > sweeper->ready_ms + NO_ROOM_RETRY_MS;
    ledger_sweep(agent->ledger, &(struct ledger_objects){is_dead, let_go, &sweep},
                 blind ? UINT64_MAX : sweeper->examined.below, sweeper->examined, sweep.now_ms);
    thinning_end_sweep(agent->thinning);
    sweeper->swept_for_old = sweeper->old_unswept;
    sweeper->collection_unswept = sweeper->pause_unswept = sweeper->old_unswept = false;
    uint64_t rest_ms = (clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns) * REST_PER_SWEEP / NS_PER_MS;
    sweeper->next_sweep_ms = sweep.now_ms + (rest_ms < QUIET_MS ? rest_ms : QUIET_MS);
}

void sweeper_catch_up(struct sweeper *sweeper)
{
    sweeper_watch(sweeper, sweeper->pause_unswept);
    if (sweeper->collection_unswept || sweeper->pause_unswept)
        sweep_samples(sweeper);
}

void sweeper_report_status(struct sweeper *sweeper)
{
    struct agent *agent = sweeper->agent;
    sweeper->status_ms = agent_time_ms(sweeper->agent);
    sweeper->status_heap_used = sweeper->heap.used;
    struct wire_status status = {{
        [WIRE_TIME_MS] = sweeper->status_ms,
        [WIRE_HEAP_USED] = sweeper->heap.used,
        [WIRE_HEAP_COMMITTED] = sweeper->heap.committed,
        [WIRE_HEAP_MAX] = sweeper->heap.max,
        [WIRE_HEAP_AFTER_COLLECTION] = sweeper->heap_after_collection,
        [WIRE_AGENT_CPU_NS] = sweeper->cpu_ns + (agent->sender ? sender_cpu_ns(agent->sender) : 0),
        [WIRE_RESIDENT_BYTES] = process_resident_bytes(),
        [WIRE_PROCESS_CPU_NS] = clock_ns(CLOCK_PROCESS_CPUTIME_ID),
        [WIRE_PAUSES] = sentinels_pauses(agent->sentinels),
        [WIRE_PAUSED_MS] = agent->pauses.total_ns / NS_PER_MS,
        [WIRE_PAUSED_PERMILLE] = pauses_recent_permille(&agent->pauses, sweeper->status_ms),
    }};
    sampler_report(agent->sampler, &status);
    ledger_set_status(agent->ledger, &status);
}

void sweeper_do_chores(struct sweeper *sweeper)
{
    struct agent *agent = sweeper->agent;
    uint64_t now = agent_time_ms(sweeper->agent);
    sampler_retune(agent->sampler, sweeper->heap.committed);
    bool overdue = sweeper->pause_unswept && now >= sweeper->pause_ms + QUIET_MS;
    sweeper_watch(sweeper, overdue);
    overdue |= sweeper->pause_unswept && now >= sweeper->next_sweep_ms + QUIET_MS && !sweeper->has_sentinel;
    /* A collection of the whole heap cuts the rest short, except under a collector that runs no other kind. */
    bool urgent = sweeper->old_unswept && !sweeper->swept_for_old;
    bool sweep = urgent || ((sweeper->collection_unswept || overdue) && now >= sweeper->next_sweep_ms);
    if (sweep)
        sweep_samples(sweeper);
    const struct ledger_objects objects = {is_dead, let_go, &(struct sweep){sweeper, now}};
    ledger_ration(agent->ledger, &objects, sweeper->heap.used, sweeper->heap.max);
    ledger_make_room(agent->ledger, &objects);
    /* A runaway loop can fill the heap between two regular reports, and the last one is all that a post-mortem has. */
    bool heap_jumped = sweeper->heap.used > sweeper->status_heap_used + sweeper->heap.max / 64;
    if (sweep || heap_jumped || now >= sweeper->status_ms + STATUS_EVERY_MS)
        sweeper_report_status(sweeper);
}

static void JNICALL run(jvmtiEnv *jvmti, JNIEnv *jni, void *argument)
{
    struct sweeper *sweeper = argument;
    sampler_ignore_thread(true);
    for (uint64_t pauses_seen = 0; !sweeper->finishing;) {
        pauses_wait(sweeper->agent, pauses_seen, TICK_MS);
        pthread_mutex_lock(&sweeper->busy);
        if (!sweeper->finishing) {
            sweeper->jni = jni;
            sweeper->cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
            sweeper_do_chores(sweeper);
            sweeper_obey_orders(sweeper);
            pauses_seen = sweeper->pauses_seen;
        }
        pthread_mutex_unlock(&sweeper->busy);
    }
}

bool sweeper_start(struct sweeper *sweeper, JNIEnv *jni)
{
    jvmtiEnv *jvmti = sweeper->agent->jvmti;
    if (!jni_util_heap_open(&sweeper->heap, jni))
        return false;
    sweeper->jni = jni;
    sweeper->agent->pauses.brief = hotspot_is_on("UseZGC") || hotspot_is_on("UseShenandoahGC");
    const size_t *region = hotspot_is_on("UseG1GC") ? hotspot_flag("G1HeapRegionSize") : NULL;
    sweeper->heap_reserve = region ? RESERVE_REGIONS * *region : 0;
    old_gen_open(&sweeper->agent->old_gen, sweeper->agent->jdk);
    sweeper_watch(sweeper, false);
    ledger_ration(sweeper->agent->ledger, NULL, sweeper->heap.used, sweeper->heap.max); /* nothing lingers yet */
    tracker_open(&sweeper->agent->tracker, jvmti, sweeper->agent->jdk);
    sweeper->agent->sizes_may_wrap = sweeper->agent->jdk < 21 && sweeper->heap.max > UINT32_MAX;
    sweeper_report_status(sweeper);
    /* An agent thread is a daemon, and the program does not see it among its own. */
    jthread thread = jni_util_new_thread(jni, "heapsample");
    sweeper->started = thread && !(*jvmti)->RunAgentThread(jvmti, thread, run, sweeper, JVMTI_THREAD_NORM_PRIORITY);
    return sweeper->started;
}

void sweeper_finish(struct sweeper *sweeper, JNIEnv *jni, int timeout_ms)
{
    sweeper->finishing = true;
    wakeup_send(&sweeper->agent->sweeper_wakeup); /* the JVM's exit waits for a thread that is in native code */
    struct timespec deadline = clock_deadline(sweeper->agent->options.settle ? SETTLE_PATIENCE_MS : timeout_ms);
    if (!sweeper->started || sweeper->forcing || pthread_mutex_timedlock(&sweeper->busy, &deadline) != 0)
        return;
    sweeper->jni = jni;
    sweeper_catch_up(sweeper);
    sweeper_report_status(sweeper);
    if (sweeper->agent->options.settle) {
        ledger_set_open(sweeper->agent->ledger, false);
        reach_report(sweeper->agent, jni);
    }
    pthread_mutex_unlock(&sweeper->busy);
}
