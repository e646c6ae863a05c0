#include "profile/model/peak.h"

#include "profile/model/totals.h"
#include "profile/util/memory.h"

#include <stdlib.h>
#include <string.h>

#define BURST_SHARE 0.75 /* churn that has filled the young generation twice holds about half of its total */
#define TELLING_FALL 0.1 /* of a burst's size */

#define AT(field) offsetof(struct jvm_info, field)

/* Snapshots hold them in this order. peak_holds reads the first. */
static const size_t fact_offsets[PEAK_FACTS] = {
    AT(last_number),
    AT(time_ms),
    AT(heap_used_bytes),
    AT(heap_committed_bytes),
    AT(heap_after_collection_bytes),
    AT(resident_bytes),
    AT(collections),
    AT(collection_ms),
    AT(examined_below),
    AT(old_collections),
    AT(old_collection_ms),
    AT(confirmed_below),
    AT(collected_samples),
    AT(dropped_samples),
    AT(sampling),
    AT(interval),
};

static void copy_deaths(struct profile_deaths *to, const struct profile_deaths *from)
{
    to->count = 0;
    for (size_t i = 0; i < from->count; i++)
        profile_deaths_push(to, &from->items[i]);
}

struct peak *peak_new(const struct profile *profile)
{
    struct peak *peak = memory_new(1, sizeof *peak);
    struct jvm_info facts = profile->facts;
    const struct profile_samples *samples = &profile->samples;
    if (samples->count > 0 && samples->items[samples->count - 1].birth_ms > facts.time_ms)
        facts.time_ms = samples->items[samples->count - 1].birth_ms;
    for (size_t i = 0; i < PEAK_FACTS; i++)
        peak->facts[i] = jvm_info_number(&facts, &(struct fact){.offset = fact_offsets[i]});
    copy_deaths(&peak->recent, &profile->recent);
    copy_deaths(&peak->frequent, &profile->frequent);
    peak->collected = profile->collected;
    return peak;
}

void peak_free(struct peak *peak)
{
    if (!peak)
        return;
    free(peak->gone.items);
    free(peak->totals);
    free(peak->recent.items);
    free(peak->frequent.items);
    free(peak);
}

void peak_add_total(struct peak *peak, const struct peak_total *total)
{
    peak->totals = memory_grow(peak->totals, &peak->total_capacity, peak->total_count + 1, sizeof *total);
    peak->totals[peak->total_count++] = *total;
}

bool peak_holds(const struct peak *peak, const struct profile_sample *sample)
{
    return sample->number <= (uint64_t)peak->facts[0];
}

bool peak_is_burst(const struct profile *profile, uint32_t origin, double held_bytes)
{
    return held_bytes >= BURST_SHARE * profile->origins[origin].allocated.bytes;
}

static double burst_of(const struct profile *profile, const struct peak_total *total)
{
    return peak_is_burst(profile, total->origin, total->held_bytes) ? total->burst_bytes : 0;
}

double peak_height(const struct profile *profile, const struct peak *peak)
{
    if (!peak)
        return 0;
    double height = peak->live_bytes;
    for (size_t i = 0; i < peak->total_count; i++)
        height += burst_of(profile, &peak->totals[i]);
    return height;
}

size_t peak_measure(const struct peak *peak)
{
    if (!peak)
        return 0;
    return sizeof *peak + peak->gone.capacity * sizeof *peak->gone.items + peak->total_capacity * sizeof *peak->totals +
           (peak->recent.capacity + peak->frequent.capacity) * sizeof(struct profile_death);
}

/* The bytes of its bursts at origins that also weigh in the live peak: the same spike, at another moment. */
static double same_spike_bytes(const struct profile *profile, const struct peak *live, const struct peak *burst)
{
    double *held = memory_new(profile->origin_keys.count, sizeof *held);
    for (size_t i = 0; i < live->total_count; i++)
        held[live->totals[i].origin] += live->totals[i].held_bytes;
    double bytes = 0;
    for (size_t i = 0; i < burst->total_count; i++) {
        const struct peak_total *total = &burst->totals[i];
        if (held[total->origin] >= total->held_bytes / 4)
            bytes += burst_of(profile, total);
    }
    free(held);
    return bytes;
}

/* A burst may have been garbage all along, so it does not displace a spike that collections saw come and go. */
static const struct peak *choose(const struct profile *profile)
{
    const struct peak *live = profile->peaks[PEAK_LIVE], *burst = profile->peaks[PEAK_BURST];
    if (!live || !burst)
        return live ? live : burst;
    double height = peak_height(profile, burst);
    if (height <= PEAK_CLEARLY * live->live_bytes)
        return live;
    double bursts = height - burst->live_bytes;
    bool contains_it =
        PEAK_CLEARLY * burst->live_bytes >= live->live_bytes || same_spike_bytes(profile, live, burst) > bursts / 2;
    double fall = live->live_bytes - totals_of(profile).live.bytes;
    return contains_it || fall < TELLING_FALL * bursts ? burst : live;
}

static int lower_number_first(const void *left, const void *right)
{
    const struct profile_sample *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

static void recall_samples(struct profile *profile, const struct peak *peak)
{
    struct profile_samples *samples = &profile->samples;
    for (size_t i = 0; i < peak->gone.count; i++)
        profile_samples_push(samples, &peak->gone.items[i]);
    if (peak->gone.count > 0)
        qsort(samples->items, samples->count, sizeof *samples->items, lower_number_first);
    size_t kept = 0;
    for (size_t i = 0; i < samples->count && peak_holds(peak, &samples->items[i]); i++) {
        if (kept == 0 || samples->items[i].number > samples->items[kept - 1].number)
            samples->items[kept++] = samples->items[i];
    }
    samples->count = kept;
}

/* Makes the bursts live, so that every view and viewer shows them, and leaves out the other young samples. */
static void recall_bursts(struct profile *profile, const struct peak *peak)
{
    bool *bursting = memory_new(profile->origin_keys.count, sizeof *bursting);
    for (size_t i = 0; i < peak->total_count; i++)
        bursting[peak->totals[i].origin] |= burst_of(profile, &peak->totals[i]) > 0;
    struct profile_samples *samples = &profile->samples;
    struct estimate unexamined = {0};
    size_t kept = 0;
    for (size_t i = 0; i < samples->count; i++) {
        const struct profile_sample *sample = &samples->items[i];
        bool live = profile_is_live(profile, sample);
        if (!live && bursting[sample->origin])
            estimate_add(&unexamined, sample->size, sample->live_weight);
        if (live || bursting[sample->origin])
            samples->items[kept++] = *sample;
    }
    samples->count = kept;
    profile->facts.examined_below = profile->facts.last_number + (profile->facts.last_number < INT64_MAX);
    profile->facts.peak_unexamined_bytes = estimate_round(unexamined.bytes);
    free(bursting);
}

static void recall_totals(struct profile *profile, const struct peak *peak)
{
    for (uint32_t i = 0; i < profile->origin_keys.count; i++)
        profile->origins[i].allocated = (struct estimate){0};
    for (size_t i = 0; i < peak->total_count; i++)
        estimate_merge(&profile->origins[peak->totals[i].origin].allocated, &peak->totals[i].allocated);
    threads_clear(&profile->threads);
    copy_deaths(&profile->recent, &peak->recent);
    copy_deaths(&profile->frequent, &peak->frequent);
    profile->collected = peak->collected;
}

bool peak_recall(struct profile *profile)
{
    const struct peak *peak = choose(profile);
    if (!peak)
        return profile->facts.peak;
    bool has_bursts = peak_height(profile, peak) > peak->live_bytes;
    int64_t collection_ms = profile->facts.collection_ms;
    for (size_t i = 0; i < PEAK_FACTS; i++)
        jvm_info_set_number(&profile->facts, &(struct fact){.offset = fact_offsets[i]}, peak->facts[i]);
    profile->facts.settled = profile->facts.settled && profile->facts.collection_ms == collection_ms;
    profile->facts.sampling = profile->facts.sampling != 0;
    profile->facts.peak = 1;
    recall_samples(profile, peak);
    if (has_bursts)
        recall_bursts(profile, peak);
    recall_totals(profile, peak);
    history_clear(&profile->history);
    peak_clear(profile);
    return true;
}

void peak_clear(struct profile *profile)
{
    for (int kind = 0; kind < PEAK_KINDS; kind++) {
        peak_free(profile->peaks[kind]);
        profile->peaks[kind] = NULL;
    }
}
