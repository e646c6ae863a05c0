#include "profile/leaks/inquiry.h"

#include "profile/leaks/arrays.h"
#include "profile/util/memory.h"

#include <math.h>
#include <stdlib.h>

enum {
    FRESH_MS = 2000,
    SECOND_LOOK_MS = 3000,
    THIRD_LOOK_MS = 6000,
    BACKLOG_SAMPLES = 8, /* fewer tell nothing */
    BACKLOG_AGE_MS = 1000,
    VERDICT_SAMPLES = 30, /* with fewer, a site is called level for want of evidence */
};

static uint32_t site_of(struct inquiry *inquiry, uint32_t origin)
{
    return site_index_of(&inquiry->judge->evidence.index, inquiry->suspects.profile, origin);
}

static struct trend trend_of(const struct inquiry *inquiry, size_t id, enum evidence_end end)
{
    return suspects_trend(&inquiry->suspects, &inquiry->suspects.items[id], end, inquiry->judge->from_ms);
}

/* With a filter, a holder's bytes are not those of the samples. */
static struct series series_for(const struct inquiry *inquiry, size_t id)
{
    return series_of(&inquiry->holders, inquiry->filtered ? 0 : inquiry->suspects.items[id].holder);
}

static bool keeps_all(const struct trend *trend)
{
    return trend->dead.bytes <= trend->end.live.bytes / 8;
}

/* `bytes` is zeroed, has a place for each site, and stays so. */
static void find_main_row(struct inquiry *inquiry, size_t id, double *bytes)
{
    const struct suspect *suspect = &inquiry->suspects.items[id];
    struct inquiry_case *found = &inquiry->cases[id];
    double most = 0;
    for (size_t i = 0; i < suspect->count; i++) {
        const struct heap_sample *sample = suspects_sample(&inquiry->suspects, suspect, i);
        uint32_t site = site_of(inquiry, sample->origin);
        bytes[site] +=
            profile_is_live(inquiry->suspects.profile, sample) ? (double)sample->size * sample->live_weight : 0;
        if (bytes[site] > most && inquiry->row_of[site]) {
            most = bytes[site];
            found->main_row = inquiry->row_of[site];
            found->main_share = most / fmax(most, found->main_row->sums.live.bytes);
        }
    }
    for (size_t i = 0; i < suspect->count; i++)
        bytes[site_of(inquiry, suspects_sample(&inquiry->suspects, suspect, i)->origin)] = 0;
}

/* Whether the history of one site is much the same as that of the suspect. */
static bool is_one_site(const struct inquiry_case *found)
{
    return found->main_row && found->main_share >= 0.7 && found->main_row->sums.live.samples >= VERDICT_SAMPLES;
}

static void note_stop(const struct judge *judge, struct trend trend, struct inquiry_case *found)
{
    trend.end.time_ms = trend.last_birth_ms;
    trend.idle_ms = 0;
    if (!keeps_all(&trend) || !growth_find(&trend, judge->span_min_ms, &found->growth))
        return;
    /* One that has filled the heap stands still only for lack of room. */
    found->grows = judge->full_ms > 0 && trend.last_birth_ms >= judge->full_ms - FRESH_MS;
    found->stopped_ms = found->grows ? 0 : trend.last_birth_ms;
}

static void judge_by_ages(struct inquiry *inquiry, size_t id)
{
    const struct judge *judge = inquiry->judge;
    struct inquiry_case *found = &inquiry->cases[id];
    struct trend apparent = trend_of(inquiry, id, EVIDENCE_APPARENT);
    struct trend trend = judge->confirmed ? trend_of(inquiry, id, EVIDENCE_CONFIRMED) : apparent;
    found->confirmed = judge->confirmed;
    found->grows = growth_find(&trend, judge->span_min_ms, &found->growth);
    /* Where objects die, the ages alone know less than the site's history. */
    if (found->grows && !keeps_all(&trend) && is_one_site(found) && found->main_row->verdict > LEAKS_UNKNOWN)
        found->grows = false;
    if (!found->grows && judge->confirmed && keeps_all(&apparent) &&
        growth_find(&apparent, judge->span_min_ms, &found->growth)) {
        found->grows = true;
        found->confirmed = false;
    }
    if (!found->grows && trend.last_birth_ms < trend.end.time_ms)
        note_stop(judge, trend, found);
}

/* A suspect that is mostly one object may be an array that is copied. The censuses can stand for its earlier sizes. */
static void judge_as_array(struct inquiry *inquiry, size_t id)
{
    const struct suspect *suspect = &inquiry->suspects.items[id];
    const struct profile *profile = inquiry->suspects.profile;
    const struct heap_sample *largest = suspects_sample(&inquiry->suspects, suspect, 0);
    double others = 0;
    for (size_t i = 0; i < suspect->count; i++) {
        const struct heap_sample *sample = suspects_sample(&inquiry->suspects, suspect, i);
        others += profile_is_live(profile, sample) ? (double)sample->size * sample->live_weight : 0;
        largest = sample->size >= largest->size ? sample : largest;
    }
    struct leaks_row *row = inquiry->row_of[site_of(inquiry, largest->origin)];
    struct series series = series_for(inquiry, id);
    if (!row || others > 4 * (double)largest->size)
        return;
    struct trend trend =
        evidence_trend(&inquiry->judge->evidence, &row->sums, EVIDENCE_APPARENT, inquiry->judge->from_ms);
    bool rose = series.count > 1 && series.bytes[0] < series_bytes(&series) / 2;
    struct growth growth;
    if (!arrays_find(&trend, inquiry->judge->span_min_ms, rose ? 2 : ARRAYS_STEPS, &growth) ||
        fabs(growth.array.bytes / (double)largest->size - 1) > 0.01)
        return;
    struct inquiry_case *found = &inquiry->cases[id];
    *found = (struct inquiry_case){.grows = true, .growth = growth, .array_origin = largest->origin};
    found->confirmed = suspect->holder || row->verdict == LEAKS_GROWING || profile_is_confirmed(profile, largest);
}

/* The suspect that has most of what a growing row has gained lately, or one that is known to grow and has a part. */
static uint32_t suspect_of_row(struct inquiry *inquiry, const struct leaks_row *row, double *late_bytes)
{
    const struct profile *profile = inquiry->suspects.profile;
    double *bytes = memory_new(inquiry->suspects.count, sizeof *bytes), all = 0;
    double late_ms = ((double)row->since_ms + (double)profile->facts.old_collection_ms) / 2;
    uint32_t site = site_of(inquiry, row->sums.origin), best = SUSPECTS_NONE;
    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct heap_sample *sample = &profile->samples.items[i];
        uint32_t id = inquiry->suspects.of_sample[i];
        if (id == SUSPECTS_NONE || site_of(inquiry, sample->origin) != site)
            continue;
        bool counts = (double)sample->birth_ms >= late_ms && profile_is_confirmed(profile, sample);
        double own = (double)sample->size * sample->live_weight * (counts ? 1 : 1e-6);
        all += own;
        bytes[id] += own;
        best = best == SUSPECTS_NONE || bytes[id] > bytes[best] ? id : best;
    }
    for (uint32_t id = 0; id < inquiry->suspects.count; id++) {
        if (inquiry->cases[id].grows && inquiry->cases[id].confirmed && inquiry->cases[id].row_bytes == 0 &&
            bytes[id] >= all / 10 && bytes[id] > 0)
            best = id;
    }
    *late_bytes = best == SUSPECTS_NONE ? 0 : bytes[best];
    free(bytes);
    return best;
}

/* A site's history shows what ages can't: a backlog, or a leak that began late on a line that also makes garbage. */
static void judge_by_row(struct inquiry *inquiry, const struct leaks_row *row, uint32_t id, double late_bytes)
{
    struct inquiry_case *found = &inquiry->cases[id];
    if (found->grows && found->confirmed && found->row_bytes == 0)
        return;
    if (found->row_bytes == 0)
        found->growth = (struct growth){.since_ms = (double)row->since_ms};
    found->grows = found->confirmed = true;
    found->stopped_ms = 0;
    found->growth.per_ms += row->rate.bytes_per_hour / LEAKS_HOUR_MS;
    found->growth.error = hypot(found->growth.error, row->rate.error / LEAKS_HOUR_MS);
    found->growth.since_ms = fmin(found->growth.since_ms, (double)row->since_ms);
    found->row_bytes += late_bytes;
}

/* The sites that are too small for a verdict of their own grow in step with those that have one. */
static void add_small_sites(struct inquiry *inquiry, size_t id, const struct trend *trend)
{
    struct inquiry_case *found = &inquiry->cases[id];
    double late = trend_survivors(trend, (found->growth.since_ms + trend->end.time_ms) / 2, INFINITY).bytes;
    double scale = inquiry->suspects.items[id].holder && found->row_bytes >= late / 4 ? late / found->row_bytes : 1;
    found->growth.per_ms *= fmax(1, scale);
    found->growth.error *= fmax(1, scale);
}

/* Whether its site held about as much before the present rise can have begun, as a queue does that rises and drains. */
static bool was_as_high(struct inquiry *inquiry, const struct inquiry_case *found, const struct series *series,
                        double per_ms)
{
    if (!found->main_row || found->main_share < 0.7)
        return false;
    struct judge *judge = inquiry->judge;
    struct trend trend = evidence_trend(&judge->evidence, &found->main_row->sums, EVIDENCE_APPARENT, judge->from_ms);
    double empty_ms = series_time_ms(series) - series_bytes(series) / per_ms;
    for (const struct trend_reading *at = trend.readings; at < trend.readings + trend.reading_count; at++) {
        if (at->time_ms >= judge->from_ms && at->time_ms < empty_ms && at->live.bytes > trend.end.live.bytes / 2)
            return true;
    }
    return false;
}

/* Whether it has no object from the first third of its growth, or gets them much faster than it grows. */
static bool drains(const struct trend *trend, const struct growth *growth)
{
    double third_ms = growth->since_ms + (trend->end.time_ms - growth->since_ms) / 3;
    return trend_born_by(trend, INFINITY) >= BACKLOG_SAMPLES &&
           ((!keeps_all(trend) && trend_born_by(trend, third_ms) == 0) ||
            trend->end.live.bytes > 2 * growth->per_ms * trend->end.age_ms);
}

/* Samples of objects that come and go are noisy. Where they leave a rise open, the last censuses can rule it out. */
static bool turns_over_level(struct inquiry *inquiry, const struct inquiry_case *found, const struct series *series)
{
    const struct leaks_row *row = found->main_row;
    if (!row || !leaks_is_suspect(row) || found->main_share < 0.7 || series->count < 2 ||
        !inquiry_has_fresh_census(inquiry))
        return false;
    double per_ms = row->rate.bytes_per_hour / LEAKS_HOUR_MS, latest_per_ms = 0;
    for (size_t i = series->count > 2 ? series->count - 2 : 1; i < series->count; i++) {
        latest_per_ms = (series->bytes[i] - series->bytes[i - 1]) / (series->times_ms[i] - series->times_ms[i - 1]);
        if (latest_per_ms < per_ms / 10)
            return true;
    }
    return was_as_high(inquiry, found, series, latest_per_ms);
}

static void judge_by_censuses(struct inquiry *inquiry, size_t id)
{
    struct inquiry_case *found = &inquiry->cases[id];
    if (found->growth.array.bytes > 0)
        return;
    struct trend trend = trend_of(inquiry, id, inquiry->judge->confirmed ? EVIDENCE_CONFIRMED : EVIDENCE_APPARENT);
    struct series series = series_for(inquiry, id);
    bool may_back_up = trend_born_by(&trend, INFINITY) >= BACKLOG_SAMPLES && trend.end.age_ms >= BACKLOG_AGE_MS &&
                       trend.idle_ms < LEAKS_KEPT_MS;
    found->doubtful = (!keeps_all(&trend) || series_exceeds_samples(&series, &trend)) && (found->grows || may_back_up);
    if (found->row_bytes > 0)
        add_small_sites(inquiry, id, &trend);
    found->refuted = found->grows && found->confirmed && series_refutes(&series, &trend, &found->growth);
    found->grows &= !found->refuted;
    struct growth line;
    if (found->grows && found->confirmed) {
        series_refine(&series, &trend, keeps_all(&trend), &found->growth);
    } else if (series_rises(&series, inquiry->judge->to_ms, &line) &&
               !was_as_high(inquiry, found, &series, line.per_ms)) {
        found->grows = found->confirmed = true;
        found->refuted = false;
        found->stopped_ms = 0;
        found->growth = line;
    }
    /* A leak slows down as the heap fills, and then seems to hold too much for its rate. */
    bool squeezed = inquiry->judge->full_ms > 0 && keeps_all(&trend);
    found->drains = found->grows && !squeezed && drains(&trend, &found->growth);
    if (!found->grows && !keeps_all(&trend) && turns_over_level(inquiry, found, &series)) {
        struct leaks_row *row = inquiry->row_of[site_of(inquiry, found->main_row->sums.origin)];
        row->verdict = LEAKS_PLATEAU;
        row->lacks_collection = false;
        row->rate.bytes_per_hour = 0;
    }
}

void inquiry_hold(struct inquiry *inquiry, struct judge *judge, struct leaks_row *rows, size_t row_count,
                  const bool *kept)
{
    const struct profile *profile = judge->evidence.profile;
    size_t sites = judge->evidence.index.names.count;
    *inquiry = (struct inquiry){.judge = judge,
                                .holders = census_holders_open(&profile->censuses, (int64_t)judge->from_ms),
                                .row_of = memory_new(sites, sizeof(struct leaks_row *)),
                                .filtered = kept != NULL};
    suspects_gather(&inquiry->suspects, profile, &inquiry->holders, kept, judge->from_ms);
    const struct suspects *suspects = &inquiry->suspects;
    inquiry->cases = memory_new(suspects->count, sizeof *inquiry->cases);
    for (size_t i = 0; i < row_count; i++)
        inquiry->row_of[site_of(inquiry, rows[i].sums.origin)] = &rows[i];

    double *by_site = memory_new(sites, sizeof *by_site);
    for (size_t id = 0; id < suspects->count; id++) {
        if (suspects->items[id].count == 0 || suspects->items[id].holder == CENSUS_HOLDERS_SOFT)
            continue;
        find_main_row(inquiry, id, by_site);
        judge_by_ages(inquiry, id);
        judge_as_array(inquiry, id);
    }
    free(by_site);

    uint32_t *suspect_of = memory_new(row_count, sizeof *suspect_of);
    for (size_t i = 0; i < row_count; i++) {
        double late_bytes = 0;
        suspect_of[i] =
            rows[i].verdict == LEAKS_GROWING ? suspect_of_row(inquiry, &rows[i], &late_bytes) : SUSPECTS_NONE;
        if (suspect_of[i] != SUSPECTS_NONE && suspects->items[suspect_of[i]].holder == CENSUS_HOLDERS_SOFT)
            inquiry->cases[suspect_of[i]].refuted = true;
        else if (suspect_of[i] != SUSPECTS_NONE)
            judge_by_row(inquiry, &rows[i], suspect_of[i], late_bytes);
    }
    for (size_t id = 0; id < suspects->count; id++) {
        uint32_t holder = suspects->items[id].holder;
        if (holder ? holder != CENSUS_HOLDERS_SOFT && inquiry->holders.of_node[holder] == holder
                   : suspects->items[id].count > 0)
            judge_by_censuses(inquiry, id);
    }
    for (size_t i = 0; i < row_count; i++) {
        if (suspect_of[i] != SUSPECTS_NONE && inquiry->cases[suspect_of[i]].refuted) {
            rows[i].verdict = LEAKS_PLATEAU;
            rows[i].rate = (struct leaks_rate){0, rows[i].rate.error};
        }
    }
    free(suspect_of);
}

void inquiry_close(struct inquiry *inquiry)
{
    suspects_free(&inquiry->suspects);
    census_holders_close(&inquiry->holders);
    free(inquiry->cases);
    free(inquiry->row_of);
}

bool inquiry_has_fresh_census(const struct inquiry *inquiry)
{
    const struct census *latest = inquiry->holders.latest;
    return latest &&
           inquiry->judge->to_ms - (double)latest->time_ms <= FRESH_MS + (double)latest->totals.walk_us / 1000;
}

/* Whether two old collections far enough apart have shown the level of every site. */
static bool has_two_looks(const struct inquiry *inquiry)
{
    const struct history *history = &inquiry->suspects.profile->history;
    double half_ms = (inquiry->judge->from_ms + inquiry->judge->to_ms) / 2, first_ms = INFINITY;
    for (size_t nth = 0; nth < history->count; nth++) {
        const struct history_point *point = &history->points[nth];
        if (point->confirmed && (double)point->time_ms >= half_ms)
            first_ms = fmin(first_ms, (double)point->time_ms);
    }
    return (double)inquiry->judge->facts->old_collection_ms - first_ms >= SERIES_SPAN_MIN_MS;
}

int64_t inquiry_census_after_ms(const struct inquiry *inquiry)
{
    bool fresh = inquiry_has_fresh_census(inquiry), two_looks = has_two_looks(inquiry);
    int64_t after_ms = -1;
    for (size_t id = 0; id < inquiry->suspects.count; id++) {
        const struct inquiry_case *found = &inquiry->cases[id];
        struct series series = series_for(inquiry, id);
        bool open = found->doubtful && !found->refuted && (found->grows || !two_looks);
        if (!fresh && (open || (found->grows && !(found->confirmed && inquiry->suspects.items[id].holder))))
            return 0;
        if (open && series.count == 1)
            return SECOND_LOOK_MS;
        if (found->doubtful && !found->grows && series_may_rise(&series))
            after_ms = THIRD_LOOK_MS;
    }
    return after_ms;
}
