#include "agent/gc/gc_watch.h"

#include "agent/base/hotspot.h"
#include "agent/gc/canary.h"
#include "agent/gc/old_gen.h"
#include "agent/gc/pauses.h"
#include "agent/gc/sentinels.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    BRIEF_POLL_MS = 10,
    NO_ROOM_RETRY_MS = 5000,
    RESERVE_REGIONS = 5, /* G1 needs an empty one, and class sharing and compaction leave some half full */
    FORCE_ATTEMPTS = 3,  /* a collection is skipped while a thread is in a JNI critical section */
};

struct gc_watch {
    struct gc_watch_setup setup;

    /* The callbacks inside a pause use these too. */
    struct sentinels *sentinels;
    struct old_gen old_gen;
    struct pauses pauses;
    atomic_bool brief; /* as the pauses of ZGC and Shenandoah are, which waking a thread would make twice as long */

    atomic_bool dormant;

    /* These belong to the thread that looks. */
    struct gc_watch_news news;
    struct canary canary;
    bool pauseless;        /* a forced collection; Shenandoah's flags can make that a full one */
    uint64_t heap_reserve; /* what the collector may call free and yet have no room in */
    uint64_t old_pauses;   /* the count of pauses at the last collection of the whole heap */
    uint64_t ready_ms;     /* when a sentinel was last seen waiting for a pause */
    uint64_t next_sentinel_ms;
    bool collection_ordered;
};

struct gc_watch *gc_watch_new(struct gc_watch_setup setup)
{
    struct gc_watch *watch = malloc(sizeof *watch);
    if (!watch)
        return NULL;
    *watch = (struct gc_watch){.setup = setup, .sentinels = sentinels_new(), .dormant = setup.dormant};
    if (watch->sentinels)
        return watch;
    free(watch);
    return NULL;
}

void gc_watch_pause_started(struct gc_watch *watch)
{
    pauses_begin(&watch->pauses);
    tracker_pause_started(watch->setup.tracker);
    old_gen_pause_started(&watch->old_gen);
    sentinels_pause_started(watch->sentinels, ledger_next_number(watch->setup.ledger));
}

void gc_watch_pause_ended(struct gc_watch *watch)
{
    pauses_end(&watch->pauses);
    tracker_pause_ended(watch->setup.tracker);
    sentinels_pause_ended(watch->sentinels);
    old_gen_pause_ended(&watch->old_gen);
    if (!watch->brief && !watch->dormant)
        wakeup_send(&watch->setup.sweeper);
}

void gc_watch_wait(const struct gc_watch *watch, uint64_t seen, int timeout_ms)
{
    int step_ms = watch->brief && !watch->dormant ? BRIEF_POLL_MS : timeout_ms;
    for (int waited_ms = 0; waited_ms < timeout_ms; waited_ms += step_ms) {
        if (wakeup_wait(&watch->setup.sweeper, step_ms) || sentinels_pauses(watch->sentinels) != seen)
            return;
    }
}

uint64_t gc_watch_pause_end_ns(const struct gc_watch *watch)
{
    return watch->pauses.last_end_ns;
}

uint64_t gc_watch_mean_pause_us(const struct gc_watch *watch)
{
    uint64_t pauses = sentinels_pauses(watch->sentinels);
    return pauses > 0 ? watch->pauses.total_ns / pauses / 1000 : 0;
}

bool gc_watch_open(struct gc_watch *watch, JNIEnv *jni)
{
    if (!jni_util_heap_open(&watch->news.heap, jni))
        return false;
    watch->pauseless = hotspot_is_on("UseZGC");
    watch->brief = watch->pauseless || hotspot_is_on("UseShenandoahGC");
    const size_t *region = hotspot_is_on("UseG1GC") ? hotspot_flag("G1HeapRegionSize") : NULL;
    watch->heap_reserve = region ? RESERVE_REGIONS * *region : 0;
    old_gen_open(&watch->old_gen, watch->setup.host.jdk);
    gc_watch_look(watch, jni, false);
    return true;
}

void gc_watch_wake(struct gc_watch *watch)
{
    watch->dormant = false;
}

/* Where sentinels linger, each one was measured to cost the old generation about 1 MB until that is collected. */
static bool needs_sentinel(const struct gc_watch *watch)
{
    uint64_t newest = sentinels_newest(watch->sentinels);
    return !watch->setup.tracker->all_linger || watch->collection_ordered || newest == 0 ||
           ledger_await_tracked(watch->setup.ledger, newest);
}

/* In a full heap, our allocation could set off a collection after every collection, or -XX:+ExitOnOutOfMemoryError. */
static void place_sentinel(struct gc_watch *watch, JNIEnv *jni)
{
    const struct jni_util_heap *heap = &watch->news.heap;
    uint64_t reserve = heap->max / 32 > watch->heap_reserve ? heap->max / 32 : watch->heap_reserve;
    bool heap_is_full = heap->used + reserve > heap->max;
    if (sentinels_are_ready(watch->sentinels) || heap_is_full || watch->setup.shutdown->begun ||
        host_time_ms(&watch->setup.host) < watch->next_sentinel_ms)
        return;
    uint64_t pauses = sentinels_pauses(watch->sentinels);
    bool placed = sentinels_place(watch->sentinels, jni, ledger_next_number(watch->setup.ledger));
    if (placed && watch->old_gen.sign == OLD_GEN_UNKNOWN)
        placed = canary_place(&watch->canary, jni, watch->news.examined.collections);
    /* Parallel counts an empty survivor space as free, so there a full heap shows only by the pause that we cause. */
    bool crowded = heap->used > heap->max / 5 * 4 && sentinels_pauses(watch->sentinels) > pauses;
    if (!placed || crowded)
        watch->next_sentinel_ms = host_time_ms(&watch->setup.host) + NO_ROOM_RETRY_MS;
}

static void note_collection(struct gc_watch *watch, uint64_t horizon)
{
    if (horizon > watch->news.examined.below)
        watch->news.examined.below = horizon;
    watch->news.examined.collections++;
    watch->news.examined.time_ms = host_time_ms(&watch->setup.host);
    watch->news.heap_after_collection = watch->news.heap.used;
    watch->news.unswept.collection = true;
}

/* Counts a collection of the whole heap that no sample from `time_ms` on has been through. */
static void note_old_collection(struct gc_watch *watch, uint64_t time_ms)
{
    struct wire_examined *examined = &watch->news.examined;
    uint64_t born_before = ledger_number_at(watch->setup.ledger, time_ms);
    uint64_t below = born_before < examined->below ? born_before : examined->below;
    if (below > examined->old.below)
        examined->old.below = below;
    watch->old_pauses = sentinels_pauses(watch->sentinels);
    examined->old.collections++;
    examined->old.time_ms = MAX(examined->old.time_ms, time_ms);
    watch->news.unswept.collection = watch->news.unswept.old_collection = true;
}

/* If the whole heap has been collected since the last call, a time no later than the end of that. Else 0. */
static uint64_t find_old_collection(struct gc_watch *watch, JNIEnv *jni, uint64_t now_ms)
{
    struct old_gen *old_gen = &watch->old_gen;
    if (old_gen->sign == OLD_GEN_UNKNOWN)
        return canary_look(&watch->canary, jni, watch->news.examined.collections, now_ms);
    uint64_t age_ms = 0;
    if (!old_gen_was_collected(old_gen, &age_ms))
        return 0;
    return now_ms > age_ms ? now_ms - age_ms : 1;
}

/* The whole heap is asked about first, then sentinels, and samples last, or a dead sample could pass for live. */
void gc_watch_look(struct gc_watch *watch, JNIEnv *jni, bool thorough)
{
    struct sentinels *sentinels = watch->sentinels;
    uint64_t now = host_time_ms(&watch->setup.host);
    uint64_t old_ms = find_old_collection(watch, jni, now);
    uint64_t pauses = sentinels_pauses(sentinels);
    bool paused = pauses != watch->news.pauses;
    if (paused) {
        watch->news.pauses = pauses;
        watch->news.pause_ms = now;
        watch->news.unswept.pause = true;
    }
    jni_util_heap_read(&watch->news.heap, jni);
    if (watch->dormant)
        return;
    bool had_sentinel = watch->news.has_sentinel;
    bool needed = needs_sentinel(watch);
    if (needed)
        place_sentinel(watch, jni);
    watch->news.has_sentinel = !needed || sentinels_are_ready(sentinels);
    if (watch->news.has_sentinel)
        watch->ready_ms = host_time_ms(&watch->setup.host);
    uint64_t horizon = paused || old_ms > 0 || thorough ? sentinels_look(sentinels, jni) : 0;
    /* A full heap has no room for sentinels. But what was born before one whole collection has met the next. */
    if (horizon == 0 && old_ms > 0 && !had_sentinel && sentinels_pauses(sentinels) != watch->old_pauses)
        horizon = ledger_number_at(watch->setup.ledger, watch->news.examined.old.time_ms);
    if (horizon > 0)
        note_collection(watch, horizon);
    /*
     * With no pause since the last one, it is late news of a forced collection, which has been counted. The pauses are
     * counted afresh, because the age can be read inside one, which the JNI calls above have waited out.
     */
    if (old_ms > 0 && sentinels_pauses(sentinels) != watch->old_pauses)
        note_old_collection(watch, old_ms);
    else if (horizon > 0 && watch->old_gen.sign == OLD_GEN_ALWAYS)
        note_old_collection(watch, now);
}

const char *gc_watch_force(struct gc_watch *watch, JNIEnv *jni)
{
    jvmtiEnv *jvmti = watch->setup.host.jvmti;
    struct shutdown *shutdown = watch->setup.shutdown;
    struct wire_examined *examined = &watch->news.examined;
    uint64_t wanted = ledger_next_number(watch->setup.ledger);
    gc_watch_wake(watch);
    for (int attempt = 0; attempt < FORCE_ATTEMPTS; attempt++) {
        watch->collection_ordered = true;
        gc_watch_look(watch, jni, true);
        watch->collection_ordered = false;
        bool has_sentinel = sentinels_are_ready(watch->sentinels);
        struct wire_examined before = *examined;
        uint64_t pauses = watch->news.pauses;
        uint64_t start_ms = host_time_ms(&watch->setup.host);
        /* ZGC and Shenandoah never return from a collection that is forced during the shutdown. */
        shutdown->pausing = true;
        if (!shutdown->begun)
            (*jvmti)->ForceGarbageCollection(jvmti);
        shutdown->pausing = false;
        if (shutdown->begun)
            return SHUTDOWN_REFUSAL;
        gc_watch_look(watch, jni, true);
        if (!has_sentinel && watch->news.pauses > pauses)
            note_collection(watch, wanted); /* the heap is too full for a sentinel: take the JVM's word */
        if (examined->collections > before.collections && examined->below >= wanted) {
            if (examined->old.collections == before.old.collections)
                note_old_collection(watch, start_ms);
            if (examined->old.below < wanted)
                examined->old.below = wanted;
            return NULL;
        }
    }
    if (hotspot_is_on("UseShenandoahGC") && hotspot_is_on("DisableExplicitGC"))
        return "Shenandoah does not collect when asked under -XX:+DisableExplicitGC; a census needs no collection";
    return "the JVM did not collect when asked; its collector may be Epsilon, or native code may be holding it off";
}

/* The collector has gone on while a child walked, so any of its news may be later than the census. */
void gc_watch_note_census(struct gc_watch *watch, struct wire_examined_census census, uint64_t below)
{
    struct wire_examined *examined = &watch->news.examined;
    if (watch->dormant)
        return;
    examined->below = MAX(examined->below, below);
    examined->old.below = MAX(examined->old.below, below);
    if (census.time_ms >= examined->old.time_ms) {
        examined->census = census;
        examined->old.time_ms = census.time_ms;
    }
    if (census.time_ms >= examined->time_ms) {
        examined->time_ms = census.time_ms;
        watch->news.heap_after_collection = census.bytes;
    }
}

const struct gc_watch_news *gc_watch_news(const struct gc_watch *watch)
{
    return &watch->news;
}

void gc_watch_swept(struct gc_watch *watch)
{
    watch->news.unswept = (struct gc_watch_unswept){0};
}

bool gc_watch_is_blind(const struct gc_watch *watch, uint64_t now_ms)
{
    return now_ms > watch->ready_ms + NO_ROOM_RETRY_MS;
}

void gc_watch_report(struct gc_watch *watch, uint64_t now_ms, struct wire_status *status)
{
    status->gauges[WIRE_HEAP_USED] = watch->news.heap.used;
    status->gauges[WIRE_HEAP_COMMITTED] = watch->news.heap.committed;
    status->gauges[WIRE_HEAP_MAX] = watch->news.heap.max;
    status->gauges[WIRE_HEAP_AFTER_COLLECTION] = watch->news.heap_after_collection;
    status->gauges[WIRE_PAUSES] = sentinels_pauses(watch->sentinels);
    status->gauges[WIRE_PAUSED_MS] = watch->pauses.total_ns / NS_PER_MS;
    status->gauges[WIRE_PAUSED_PERMILLE] = pauses_recent_permille(&watch->pauses, now_ms);
    status->gauges[WIRE_PAUSELESS_GC] = watch->pauseless;
}
