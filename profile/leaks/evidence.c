#include "profile/leaks/evidence.h"

#include "profile/util/memory.h"

#include <math.h>
#include <stdlib.h>

struct trend_sample evidence_sample(const struct trend_sample *before, const struct heap_sample *sample)
{
    struct trend_sample sums = before ? *before : (struct trend_sample){0};
    struct estimate own = {0};
    estimate_add(&own, sample->size, sample->live_weight);
    sums.number = sample->number;
    sums.birth_ms = fmax(sums.birth_ms, (double)sample->birth_ms);
    sums.sum.bytes += own.bytes;
    sums.sum.variance += own.variance;
    sums.raised_variance += own.bytes * (double)sample->size * fmaxf(0, sample->live_weight - sample->weight);
    return sums;
}

void evidence_gather(struct evidence *evidence, const struct profile *profile, const bool *kept)
{
    const struct heap_samples *samples = &profile->samples;
    *evidence = (struct evidence){
        .profile = profile,
        .samples = memory_new(samples->count, sizeof *evidence->samples),
        .origins = memory_new(samples->count, sizeof *evidence->origins),
        .readings = kept ? NULL : memory_new(profile->history.count, sizeof *evidence->readings),
    };
    for (uint32_t origin = 0; origin < profile->origin_keys.count; origin++)
        site_index_of(&evidence->index, profile, origin);
    size_t sites = evidence->index.names.count;
    size_t *starts = evidence->starts = memory_new(sites + 1, sizeof *starts);
    for (size_t i = 0; i < samples->count; i++)
        starts[site_index_of(&evidence->index, profile, samples->items[i].origin) + 1] +=
            !kept || kept[samples->items[i].origin];
    for (size_t site = 0; site < sites; site++)
        starts[site + 1] += starts[site];

    size_t *counts = memory_new(sites, sizeof *counts);
    for (size_t i = 0; i < samples->count; i++) {
        const struct heap_sample *sample = &samples->items[i];
        if (kept && !kept[sample->origin])
            continue;
        uint32_t site = site_index_of(&evidence->index, profile, sample->origin);
        size_t at = starts[site] + counts[site]++;
        evidence->samples[at] = evidence_sample(at > starts[site] ? &evidence->samples[at - 1] : NULL, sample);
        evidence->origins[at] = sample->origin;
    }
    free(counts);
}

void evidence_free(struct evidence *evidence)
{
    site_index_clear(&evidence->index);
    free(evidence->starts);
    free(evidence->samples);
    free(evidence->origins);
    free(evidence->readings);
}

bool evidence_knows_deaths(const struct jvm_info *facts)
{
    return facts->dropped_samples == 0 && facts->totals_since_ms <= facts->start_ms;
}

static struct trend_amount dead_of(const struct jvm_info *facts, const struct group_row *row)
{
    if (!evidence_knows_deaths(facts))
        return (struct trend_amount){INFINITY, INFINITY};
    return (struct trend_amount){fmax(0, row->allocated.bytes - row->live.bytes - row->young.bytes),
                                 fmax(0, row->allocated.variance - row->live.variance - row->young.variance)};
}

static struct trend_reading reading_at(const struct history_point *point, const struct history_cell *cell)
{
    return (struct trend_reading){
        .time_ms = (double)point->examined_ms,
        .below = (uint64_t)point->examined_below,
        .live = {cell->bytes, cell->variance},
        .confirmed = point->confirmed,
        .largest = cell->largest,
        .largest_ms = (double)point->time_ms,
        .age_ms = cell->age_ms,
        .dead = cell->dead,
    };
}

/* Sets the end from the samples that are left. */
static void set_end(struct trend *trend, const struct profile *profile, int64_t below, int64_t collection_ms)
{
    trend->end = (struct trend_reading){
        .time_ms = (double)profile_born_by(profile, (uint64_t)below, collection_ms),
        .below = (uint64_t)below,
        .largest_ms = (double)collection_ms,
    };
    trend->end.live = trend_survivors(trend, -INFINITY, INFINITY);
    if (trend->end.live.bytes > 0)
        trend->end.age_ms = trend->end.time_ms - trend->samples[0].birth_ms;
}

static void add_readings(struct evidence *evidence, uint32_t site, struct trend *trend)
{
    const struct history *history = &evidence->profile->history;
    size_t column =
        history_find(history, site_index_site(&evidence->index, site), site_index_class(&evidence->index, site));
    for (size_t i = 0; i < history->count; i++) {
        const struct history_point *point = &history->points[i];
        const struct history_cell *cell = history_cell_at(history, point, column);
        if (!cell)
            continue;
        struct trend_reading reading = reading_at(point, cell);
        if (cell == &point->rest)
            reading.largest = 0;
        /* The point has the end as it was then, with the objects that have died since. */
        bool is_end = point->confirmed && trend->end.confirmed && reading.below == trend->end.below;
        if (is_end && reading.largest_ms >= trend->end.largest_ms) {
            trend->end = reading;
            break;
        }
        if (reading.largest_ms <= trend->end.largest_ms || !trend->end.confirmed)
            evidence->readings[trend->reading_count++] = reading;
    }
}

void evidence_span(struct trend *trend, const struct profile *profile, enum evidence_end end, double from_ms)
{
    const struct jvm_info *facts = &profile->facts;
    trend->start_ms = (double)facts->start_ms;
    trend->from_ms = from_ms;
    trend->now_ms = (double)facts->time_ms;
    if (jvm_info_is_examined(facts) || facts->settled)
        set_end(trend, profile, facts->examined_below, facts->collection_ms);
    else
        set_end(trend, profile, INT64_MAX, facts->time_ms);
    size_t live = trend_born_by(trend, INFINITY);
    trend->examined_ms = trend->end.time_ms;
    trend->last_birth_ms = live > 0 ? trend->samples[live - 1].birth_ms : 0;
    trend->idle_ms = trend->examined_ms - trend->last_birth_ms;
    /* An idle JVM runs no collection, but then it has no young samples either. */
    if (facts->sampling && live > 0)
        trend->idle_ms = fmax(trend->idle_ms, trend->now_ms - trend->samples[trend->sample_count - 1].birth_ms);
    if (end == EVIDENCE_CONFIRMED) {
        set_end(trend, profile, facts->confirmed_below, facts->old_collection_ms);
        trend->end.confirmed = true;
    }
}

struct trend evidence_trend(struct evidence *evidence, const struct group_row *row, enum evidence_end end,
                            double from_ms)
{
    uint32_t site = site_index_of(&evidence->index, evidence->profile, row->origin);
    struct trend trend = {
        .samples = evidence->samples + evidence->starts[site],
        .sample_count = evidence->starts[site + 1] - evidence->starts[site],
        .readings = evidence->readings,
        .dead = dead_of(&evidence->profile->facts, row),
    };
    evidence_span(&trend, evidence->profile, end, from_ms);
    if (evidence->readings)
        add_readings(evidence, site, &trend);
    return trend;
}

uint32_t evidence_heaviest_since(struct evidence *evidence, const struct group_row *row, double since_ms)
{
    const struct profile *profile = evidence->profile;
    uint32_t site = site_index_of(&evidence->index, profile, row->origin), heaviest = row->origin;
    double *bytes = memory_new(profile->origin_keys.count, sizeof *bytes), before = 0;
    for (size_t i = evidence->starts[site]; i < evidence->starts[site + 1]; i++) {
        const struct trend_sample *sample = &evidence->samples[i];
        uint32_t origin = evidence->origins[i];
        if (sample->birth_ms >= since_ms && sample->number < (uint64_t)profile->facts.confirmed_below)
            bytes[origin] += sample->sum.bytes - before;
        before = sample->sum.bytes;
        if (bytes[origin] > bytes[heaviest])
            heaviest = origin;
    }
    free(bytes);
    return heaviest;
}
