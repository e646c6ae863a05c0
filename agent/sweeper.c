#include "agent/sweeper.h"

#include "agent/clock.h"
#include "agent/ledger.h"
#include "agent/runtime.h"
#include "agent/sampler.h"
#include "agent/sender.h"
#include "agent/sentinels.h"
#include "agent/thinning.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    TICK_MS = 100,
    STATUS_EVERY_MS = 1000,
    QUIET_MS = 1000,      /* after a pause that cleared no sentinel, such as G1's Remark, sweep this much later */
    REST_PER_SWEEP = 500, /* rest this many times as long as a sweep took, so that sweeps cost 0.2% of a core */
    NO_ROOM_RETRY_MS = 5000,
    FORCE_ATTEMPTS = 3, /* a collection is skipped while a thread is in a JNI critical section */
    ORDERS_MAX = 64,
};

struct order {
    uint64_t connection;
    struct wire_command command;
};

struct sweeper {
    struct agent *agent;
    atomic_bool finishing, forcing;

    pthread_mutex_t orders_lock;
    struct order orders[ORDERS_MAX];
    size_t first_order, order_count;

    /* Guards the rest. The thread holds it while it is awake, and sweeper_finish takes it over. */
    pthread_mutex_t busy;
    JNIEnv *jni;
    bool started;
    struct runtime_heap heap;
    struct wire_examined examined; /* the ledger hears of it with the next sweep */
    uint64_t heap_after_collection, cpu_ns;
    uint64_t pauses_seen, pause_ms;
    uint64_t ready_ms; /* when a sentinel was last seen waiting for a pause */
    bool collection_unswept, pause_unswept;
    uint64_t next_sweep_ms, next_sentinel_ms;
    uint64_t status_ms, status_heap_used;
};

struct sweeper *sweeper_new(struct agent *agent)
{
    struct sweeper *sweeper = malloc(sizeof *sweeper);
    if (sweeper)
        *sweeper = (struct sweeper){
            .agent = agent, .orders_lock = PTHREAD_MUTEX_INITIALIZER, .busy = PTHREAD_MUTEX_INITIALIZER};
    return sweeper;
}

static uint64_t now_ms(const struct sweeper *sweeper)
{
    return agent_time_ms(sweeper->agent);
}

/* In a full heap, our allocation could set off a collection after every collection, or -XX:+ExitOnOutOfMemoryError. */
static void place_sentinel(struct sweeper *sweeper)
{
    struct agent *agent = sweeper->agent;
    bool heap_is_full = sweeper->heap.used > sweeper->heap.max - sweeper->heap.max / 32;
    if (sentinels_are_ready(agent->sentinels) || heap_is_full || sweeper->finishing ||
        now_ms(sweeper) < sweeper->next_sentinel_ms)
        return;
    uint64_t pauses = sentinels_pauses(agent->sentinels);
    bool placed = sentinels_place(agent->sentinels, sweeper->jni, ledger_next_number(agent->ledger));
    /* Parallel counts an empty survivor space as free, so there a full heap shows only by the pause that we cause. */
    bool crowded = sweeper->heap.used > sweeper->heap.max / 5 * 4 && sentinels_pauses(agent->sentinels) > pauses;
    if (!placed || crowded)
        sweeper->next_sentinel_ms = now_ms(sweeper) + NO_ROOM_RETRY_MS;
}

static void note_collection(struct sweeper *sweeper, uint64_t horizon)
{
    if (horizon > sweeper->examined.below)
        sweeper->examined.below = horizon;
    sweeper->examined.collections++;
    sweeper->examined.time_ms = now_ms(sweeper);
    sweeper->heap_after_collection = sweeper->heap.used;
    sweeper->collection_unswept = true;
}

/* Learns what the collector has done. Sentinels are tested before samples, or a dead sample could pass for live. */
static void watch(struct sweeper *sweeper, bool thorough)
{
    struct sentinels *sentinels = sweeper->agent->sentinels;
    uint64_t pauses = sentinels_pauses(sentinels);
    bool paused = pauses != sweeper->pauses_seen;
    if (paused) {
        sweeper->pauses_seen = pauses;
        sweeper->pause_ms = now_ms(sweeper);
        sweeper->pause_unswept = true;
    }
    runtime_heap_read(&sweeper->heap, sweeper->jni);
    place_sentinel(sweeper);
    if (sentinels_are_ready(sentinels))
        sweeper->ready_ms = now_ms(sweeper);
    uint64_t horizon = paused || thorough ? sentinels_look(sentinels, sweeper->jni) : 0;
    if (horizon > 0)
        note_collection(sweeper, horizon);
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
    bool dead = (*jni)->IsSameObject(jni, sample->object, NULL);
    if (dead)
        thinning_died(thinning, sample->site, sample->size, sample->live_weight);
    else if (sample->number < sweep->sweeper->examined.below)
        thinning_survived(thinning, sample->site, sample->size, sample->live_weight, sweep->now_ms - sample->time_ms);
    return dead;
}

static void let_go(void *context, void *object)
{
    JNIEnv *jni = ((const struct sweep *)context)->sweeper->jni;
    (*jni)->DeleteWeakGlobalRef(jni, object);
}

static void sweep_samples(struct sweeper *sweeper)
{
    struct agent *agent = sweeper->agent;
    uint64_t start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    struct sweep sweep = {sweeper, now_ms(sweeper)};
    /*
     * Young samples are left alone, since under -Xcheck:jni testing one while the collector marks makes it survive. The
     * exception is a heap that has long been too full for a sentinel. ZGC's is, briefly, in every hurried cycle.
     */
    bool blind = sweep.now_ms > sweeper->ready_ms + NO_ROOM_RETRY_MS;
    ledger_sweep(agent->ledger, &(struct ledger_objects){is_dead, let_go, &sweep},
                 blind ? UINT64_MAX : sweeper->examined.below, sweeper->examined, sweep.now_ms);
    thinning_end_sweep(agent->thinning);
    sweeper->collection_unswept = sweeper->pause_unswept = false;
    uint64_t rest_ms = (clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns) * REST_PER_SWEEP / NS_PER_MS;
    sweeper->next_sweep_ms = sweep.now_ms + (rest_ms < QUIET_MS ? rest_ms : QUIET_MS);
}

static void catch_up(struct sweeper *sweeper)
{
    watch(sweeper, sweeper->pause_unswept);
    if (sweeper->collection_unswept || sweeper->pause_unswept)
        sweep_samples(sweeper);
}

static void report_status(struct sweeper *sweeper)
{
    struct agent *agent = sweeper->agent;
    sweeper->status_ms = now_ms(sweeper);
    sweeper->status_heap_used = sweeper->heap.used;
    struct wire_status status = {{
        [WIRE_TIME_MS] = sweeper->status_ms,
        [WIRE_HEAP_USED] = sweeper->heap.used,
        [WIRE_HEAP_COMMITTED] = sweeper->heap.committed,
        [WIRE_HEAP_MAX] = sweeper->heap.max,
        [WIRE_HEAP_AFTER_COLLECTION] = sweeper->heap_after_collection,
        [WIRE_AGENT_CPU_NS] = sweeper->cpu_ns + (agent->sender ? sender_cpu_ns(agent->sender) : 0),
        [WIRE_PROCESS_CPU_NS] = clock_ns(CLOCK_PROCESS_CPUTIME_ID),
    }};
    sampler_report(agent->sampler, &status);
    ledger_set_status(agent->ledger, &status);
}

static const char *force_collection(struct sweeper *sweeper)
{
    struct agent *agent = sweeper->agent;
    uint64_t wanted = ledger_next_number(agent->ledger);
    for (int attempt = 0; attempt < FORCE_ATTEMPTS; attempt++) {
        watch(sweeper, true);
        bool has_sentinel = sentinels_are_ready(agent->sentinels);
        struct wire_examined before = sweeper->examined;
        uint64_t pauses = sweeper->pauses_seen;
        /* ZGC and Shenandoah never return from a collection that is forced during the shutdown. */
        sweeper->forcing = true;
        if (!sweeper->finishing)
            (*agent->jvmti)->ForceGarbageCollection(agent->jvmti);
        sweeper->forcing = false;
        if (sweeper->finishing)
            return "the JVM is shutting down";
        watch(sweeper, true);
        if (!has_sentinel && sweeper->pauses_seen > pauses)
            note_collection(sweeper, wanted); /* the heap is too full for a sentinel: take the JVM's word */
        if (sweeper->examined.collections > before.collections && sweeper->examined.below >= wanted)
            return NULL;
    }
    return "the JVM did not collect when asked; its collector may be Epsilon, or native code may be holding it off";
}

/* Returns NULL, or why it failed. */
static const char *carry_out(struct sweeper *sweeper, const struct wire_command *command)
{
    switch (command->verb) {
    case WIRE_SYNC:
        return NULL;
    case WIRE_GC:
        return force_collection(sweeper);
    case WIRE_START:
        return sampler_start(sweeper->agent->sampler, command->interval, command->rate);
    case WIRE_STOP:
        sampler_stop(sweeper->agent->sampler);
        return NULL;
    default:
        return "the agent in this JVM is too old for that; restart the JVM to load the installed one";
    }
}

void sweeper_submit(struct sweeper *sweeper, uint64_t connection, const struct wire_command *command)
{
    pthread_mutex_lock(&sweeper->orders_lock);
    bool fits = sweeper->order_count < ORDERS_MAX;
    if (fits)
        sweeper->orders[(sweeper->first_order + sweeper->order_count++) % ORDERS_MAX] =
            (struct order){connection, *command};
    pthread_mutex_unlock(&sweeper->orders_lock);
    if (fits)
        bell_ring(&sweeper->agent->sweeper_bell);
    else
        ledger_reply(sweeper->agent->ledger, connection, command->id, "the agent is busy with earlier commands");
}

static bool next_order(struct sweeper *sweeper, struct order *order)
{
    pthread_mutex_lock(&sweeper->orders_lock);
    bool found = sweeper->order_count > 0;
    if (found) {
        *order = sweeper->orders[sweeper->first_order];
        sweeper->first_order = (sweeper->first_order + 1) % ORDERS_MAX;
        sweeper->order_count--;
    }
    pthread_mutex_unlock(&sweeper->orders_lock);
    return found;
}

static void obey_orders(struct sweeper *sweeper)
{
    struct order order;
    while (!sweeper->finishing && next_order(sweeper, &order)) {
        const char *error = carry_out(sweeper, &order.command);
        catch_up(sweeper);
        report_status(sweeper);
        ledger_reply(sweeper->agent->ledger, order.connection, order.command.id, error);
    }
}

static void do_chores(struct sweeper *sweeper)
{
    struct agent *agent = sweeper->agent;
    uint64_t now = now_ms(sweeper);
    sampler_retune(agent->sampler, sweeper->heap.committed);
    bool overdue = sweeper->pause_unswept && now >= sweeper->pause_ms + QUIET_MS;
    watch(sweeper, overdue);
    overdue |=
        sweeper->pause_unswept && now >= sweeper->next_sweep_ms + QUIET_MS && !sentinels_are_ready(agent->sentinels);
    bool sweep = (sweeper->collection_unswept || overdue) && now >= sweeper->next_sweep_ms;
    if (sweep)
        sweep_samples(sweeper);
    ledger_make_room(agent->ledger, &(struct ledger_objects){is_dead, let_go, &(struct sweep){sweeper, now}});
    /* A runaway loop can fill the heap between two regular reports, and the last one is all that a post-mortem has. */
    bool heap_jumped = sweeper->heap.used > sweeper->status_heap_used + sweeper->heap.max / 64;
    if (sweep || heap_jumped || now >= sweeper->status_ms + STATUS_EVERY_MS)
        report_status(sweeper);
}

static void JNICALL run(jvmtiEnv *jvmti, JNIEnv *jni, void *argument)
{
    struct sweeper *sweeper = argument;
    sampler_ignore_thread(true);
    while (!sweeper->finishing) {
        bell_wait(&sweeper->agent->sweeper_bell, TICK_MS);
        pthread_mutex_lock(&sweeper->busy);
        if (!sweeper->finishing) {
            sweeper->jni = jni;
            sweeper->cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
            do_chores(sweeper);
            obey_orders(sweeper);
        }
        pthread_mutex_unlock(&sweeper->busy);
    }
}

bool sweeper_start(struct sweeper *sweeper, JNIEnv *jni)
{
    jvmtiEnv *jvmti = sweeper->agent->jvmti;
    if (!runtime_heap_open(&sweeper->heap, jni))
        return false;
    sweeper->jni = jni;
    watch(sweeper, false);
    sweeper->agent->sizes_may_wrap = sweeper->agent->jdk < 21 && sweeper->heap.max > UINT32_MAX;
    report_status(sweeper);
    /* An agent thread is a daemon, and the program does not see it among its own. */
    jthread thread = runtime_new_thread(jni, "heapsample");
    sweeper->started = thread && !(*jvmti)->RunAgentThread(jvmti, thread, run, sweeper, JVMTI_THREAD_NORM_PRIORITY);
    return sweeper->started;
}

void sweeper_finish(struct sweeper *sweeper, JNIEnv *jni, int timeout_ms)
{
    sweeper->finishing = true;
    bell_ring(&sweeper->agent->sweeper_bell); /* the JVM's exit waits for a thread that is in native code */
    struct timespec deadline = clock_deadline(timeout_ms);
    if (!sweeper->started || sweeper->forcing || pthread_mutex_timedlock(&sweeper->busy, &deadline) != 0)
        return;
    sweeper->jni = jni;
    catch_up(sweeper);
    report_status(sweeper);
    pthread_mutex_unlock(&sweeper->busy);
}
