/* How the sweeper learns what the collector has done. */
#include "agent/gc/sentinels.h"
#include "agent/ledger/ledger.h"
#include "agent/sweeper/sweeper_private.h"

/* Where sentinels linger, each one was measured to cost the old generation about 1 MB until that is collected. */
static bool needs_sentinel(const struct sweeper *sweeper)
{
    const struct agent *agent = sweeper->agent;
    uint64_t newest = sentinels_newest(agent->sentinels);
    return !agent->tracker.all_linger || sweeper->collection_ordered || newest == 0 ||
           ledger_await_tracked(agent->ledger, newest);
}

/* In a full heap, our allocation could set off a collection after every collection, or -XX:+ExitOnOutOfMemoryError. */
static void place_sentinel(struct sweeper *sweeper)
{
    struct agent *agent = sweeper->agent;
    uint64_t reserve = sweeper->heap.max / 32 > sweeper->heap_reserve ? sweeper->heap.max / 32 : sweeper->heap_reserve;
    bool heap_is_full = sweeper->heap.used + reserve > sweeper->heap.max;
    if (sentinels_are_ready(agent->sentinels) || heap_is_full || sweeper->finishing ||
        agent_time_ms(sweeper->agent) < sweeper->next_sentinel_ms)
        return;
    uint64_t pauses = sentinels_pauses(agent->sentinels);
    bool placed = sentinels_place(agent->sentinels, sweeper->jni, ledger_next_number(agent->ledger));
    if (placed && agent->old_gen.sign == OLD_GEN_UNKNOWN)
        placed = canary_place(&sweeper->canary, sweeper->jni, sweeper->examined.collections);
    /* Parallel counts an empty survivor space as free, so there a full heap shows only by the pause that we cause. */
    bool crowded = sweeper->heap.used > sweeper->heap.max / 5 * 4 && sentinels_pauses(agent->sentinels) > pauses;
    if (!placed || crowded)
        sweeper->next_sentinel_ms = agent_time_ms(sweeper->agent) + NO_ROOM_RETRY_MS;
}

void sweeper_note_collection(struct sweeper *sweeper, uint64_t horizon)
{
    if (horizon > sweeper->examined.below)
        sweeper->examined.below = horizon;
    sweeper->examined.collections++;
    sweeper->examined.time_ms = agent_time_ms(sweeper->agent);
    sweeper->heap_after_collection = sweeper->heap.used;
    sweeper->collection_unswept = true;
}

void sweeper_note_old_collection(struct sweeper *sweeper, uint64_t time_ms)
{
    struct wire_examined *examined = &sweeper->examined;
    uint64_t born_before = ledger_number_at(sweeper->agent->ledger, time_ms);
    uint64_t below = born_before < examined->below ? born_before : examined->below;
    if (below > examined->old.below)
        examined->old.below = below;
    sweeper->old_pauses = sentinels_pauses(sweeper->agent->sentinels);
    examined->old.collections++;
    examined->old.time_ms = time_ms;
    sweeper->collection_unswept = sweeper->old_unswept = true;
}

/* If the whole heap has been collected since the last call, a time no later than the end of that. Else 0. */
static uint64_t find_old_collection(struct sweeper *sweeper, uint64_t now_ms)
{
    struct old_gen *old_gen = &sweeper->agent->old_gen;
    if (old_gen->sign == OLD_GEN_UNKNOWN)
        return canary_look(&sweeper->canary, sweeper->jni, sweeper->examined.collections, now_ms);
    uint64_t age_ms = 0;
    if (!old_gen_was_collected(old_gen, &age_ms))
        return 0;
    return now_ms > age_ms ? now_ms - age_ms : 1;
}

/* The whole heap is asked about first, then sentinels, and samples last, or a dead sample could pass for live. */
void sweeper_watch(struct sweeper *sweeper, bool thorough)
{
    struct sentinels *sentinels = sweeper->agent->sentinels;
    uint64_t now = agent_time_ms(sweeper->agent);
    uint64_t old_ms = find_old_collection(sweeper, now);
    uint64_t pauses = sentinels_pauses(sentinels);
    bool paused = pauses != sweeper->pauses_seen;
    if (paused) {
        sweeper->pauses_seen = pauses;
        sweeper->pause_ms = now;
        sweeper->pause_unswept = true;
    }
    jni_util_heap_read(&sweeper->heap, sweeper->jni);
    bool had_sentinel = sweeper->has_sentinel;
    bool needed = needs_sentinel(sweeper);
    if (needed)
        place_sentinel(sweeper);
    sweeper->has_sentinel = !needed || sentinels_are_ready(sentinels);
    if (sweeper->has_sentinel)
        sweeper->ready_ms = agent_time_ms(sweeper->agent);
    uint64_t horizon = paused || old_ms > 0 || thorough ? sentinels_look(sentinels, sweeper->jni) : 0;
    /* A full heap has no room for sentinels. But what was born before one whole collection has met the next. */
    if (horizon == 0 && old_ms > 0 && !had_sentinel && sentinels_pauses(sentinels) != sweeper->old_pauses)
        horizon = ledger_number_at(sweeper->agent->ledger, sweeper->examined.old.time_ms);
    if (horizon > 0)
        sweeper_note_collection(sweeper, horizon);
    /*
     * With no pause since the last one, it is late news of a forced collection, which has been counted. The pauses are
     * counted afresh, because the age can be read inside one, which the JNI calls above have waited out.
     */
    if (old_ms > 0 && sentinels_pauses(sentinels) != sweeper->old_pauses)
        sweeper_note_old_collection(sweeper, old_ms);
    else if (horizon > 0 && sweeper->agent->old_gen.sign == OLD_GEN_ALWAYS)
        sweeper_note_old_collection(sweeper, now);
}
