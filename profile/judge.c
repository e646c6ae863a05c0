#include "profile/judge.h"

#include "profile/growth.h"

#include <math.h>
#include <string.h>

enum {
    SPAN_MIN_MAX_MS = 10 * 60 * 1000,
    CHURN_LIFE_MS = 500,
};

static struct leaks_rate per_hour(struct growth growth)
{
    return (struct leaks_rate){growth.per_ms * LEAKS_HOUR_MS, growth.error * LEAKS_HOUR_MS};
}

/* The reading that the later half of a trend starts with. */
static struct trend_reading halfway(const struct trend *trend)
{
    double span_ms = fmax(0, trend->end.time_ms - trend->from_ms);
    return trend_reading_near(trend, trend->end.time_ms - span_ms / 2, span_ms / 4);
}

static struct leaks_rate late_rate(const struct trend *trend, const struct group_row *sums)
{
    struct trend_reading from = halfway(trend);
    return per_hour(growth_since(trend, &from, estimate_error(&(struct estimate){0}, &sums->basis) / 3));
}

/* A fall from an upper bound may be no more than garbage that was collected, so it only widens the error. */
static struct leaks_rate confirmed_rate(const struct trend *trend, const struct group_row *sums)
{
    struct leaks_rate rate = late_rate(trend, sums);
    if (halfway(trend).confirmed || rate.bytes_per_hour >= 0)
        return rate;
    return (struct leaks_rate){0, rate.error - rate.bytes_per_hour};
}

/* The history where it has the site, and never less than what has survived until now. */
static void draw_curve(const struct judge *judge, const struct trend *apparent, double *curve)
{
    size_t next = 0;
    for (int i = 0; i < LEAKS_CURVE_POINTS; i++) {
        double time_ms = judge->from_ms + (judge->to_ms - judge->from_ms) * (i + 1) / LEAKS_CURVE_POINTS;
        while (next < apparent->reading_count && apparent->readings[next].largest_ms <= time_ms)
            next++;
        double recorded = next > 0 && i < LEAKS_CURVE_POINTS - 1 ? apparent->readings[next - 1].live.bytes : 0;
        curve[i] = fmax(recorded, trend_survivors(apparent, -INFINITY, time_ms).bytes);
    }
}

/* When the curve first came near a level. */
static double reached_ms(const struct judge *judge, const double *curve, double level)
{
    int point = 0;
    while (point < LEAKS_CURVE_POINTS - 1 && curve[point] < level * 0.9)
        point++;
    return judge->from_ms + (judge->to_ms - judge->from_ms) * point / LEAKS_CURVE_POINTS;
}

/* Next to nothing of what it allocates stays. By Little's law, bytes over the rate of allocation are a mean life. */
static bool churns(const struct judge *judge, const struct trend *trend, const struct group_row *sums)
{
    double live = trend->end.live.bytes;
    double span_ms = fmax(1, (double)(judge->facts->time_ms - judge->facts->totals_since_ms));
    bool faint =
        live <= estimate_error(&(struct estimate){.bytes = live, .variance = trend->end.live.variance}, &sums->basis);
    bool brief = live < sums->allocated.bytes / span_ms * CHURN_LIFE_MS &&
                 trend_survivors(trend, -INFINITY, trend->end.time_ms - LEAKS_SPAN_MIN_MS).bytes < live / 2;
    return (faint || brief) && live < (sums->allocated.bytes - sums->young.bytes) / 10;
}

/* It rose in the later half and still gets new survivors, but too little or too briefly to be sure. */
static bool may_grow(const struct trend *trend)
{
    struct trend_reading from = halfway(trend);
    struct trend_amount change = trend_change(trend, &from);
    bool keeps_all = trend_lost(trend, &from) <= change.bytes / 10 && change.bytes > trend->end.live.bytes / 4;
    return growth_exceeds(change, keeps_all ? 0 : 3) && change.bytes > trend->end.live.bytes / 10 &&
           trend->examined_ms - trend->last_birth_ms < (trend->end.time_ms - trend->from_ms) / 6;
}

/* The most that it ever seemed to hold, garbage included. Infinite if the history does not have the site. */
static double highest_reading(const struct trend *trend)
{
    double highest = trend->reading_count > 0 ? trend->end.live.bytes : INFINITY;
    for (size_t i = 0; i < trend->reading_count; i++)
        highest = fmax(highest, trend->readings[i].live.bytes);
    return highest;
}

/* Whether so much came since the old generation was collected that the verdict of that time says little. */
static bool is_outdated(const struct trend *trend, const struct trend *apparent)
{
    struct trend_amount since = trend_change(apparent, &trend->end);
    double confirmed_ms = trend->end.time_ms - trend->from_ms, unconfirmed_ms = trend->examined_ms - trend->end.time_ms;
    bool unheard_of = (trend->dead.bytes < since.bytes / 10 || since.bytes > 2 * highest_reading(trend)) &&
                      unconfirmed_ms > LEAKS_SPAN_MIN_MS;
    return growth_exceeds(since, 3) && (unconfirmed_ms > confirmed_ms || unheard_of) &&
           trend->examined_ms - trend->last_birth_ms < unconfirmed_ms / 2;
}

/* In a JVM that may have run out of memory: since when old collections have left the heap nearly full. */
static double full_since_ms(const struct profile *profile)
{
    double since_ms = 0;
    bool ran_out = profile->facts.out_of_memory_errors > 0 || strcmp(profile->facts.state, FACT_LOST) == 0;
    for (size_t i = 0; ran_out && i < profile->history.count; i++) {
        const struct history_point *point = &profile->history.points[i];
        if (point->confirmed && point->heap_used_bytes < profile->facts.heap_max_bytes / 5 * 4)
            since_ms = 0;
        else if (point->confirmed && since_ms == 0)
            since_ms = (double)point->time_ms;
    }
    return since_ms;
}

/* A leak that has filled the heap stands still only for lack of room. */
static bool grew_until_full(const struct judge *judge, const struct trend *trend, struct growth *growth)
{
    struct trend before = *trend;
    return judge->full_ms > 0 && trend_cut(&before, judge->full_ms) && trend->end.live.bytes >= before.end.live.bytes &&
           growth_find(&before, judge->span_min_ms, growth);
}

/* `apparent` has lost its readings by now. Returns as judge_row does. */
static bool judge_confirmed(struct judge *judge, struct leaks_row *row, const struct trend *apparent)
{
    struct trend trend = evidence_trend(&judge->evidence, &row->sums, EVIDENCE_CONFIRMED, judge->from_ms);
    struct growth growth;
    if (growth_find(&trend, judge->span_min_ms, &growth) || grew_until_full(judge, &trend, &growth)) {
        row->verdict = LEAKS_GROWING;
        row->rate = per_hour(growth);
        row->since_ms = estimate_round(growth.since_ms);
        row->sums.origin = evidence_heaviest_since(&judge->evidence, &row->sums, growth.since_ms);
        return false;
    }
    if (is_outdated(&trend, apparent)) {
        row->verdict = LEAKS_UNKNOWN;
        return true;
    }
    row->rate = confirmed_rate(&trend, &row->sums);
    if (churns(judge, &trend, &row->sums)) {
        row->verdict = LEAKS_CHURN;
    } else if (may_grow(&trend) || trend.end.live.bytes == 0) {
        row->verdict = LEAKS_UNKNOWN;
    } else {
        row->verdict = LEAKS_PLATEAU;
        /* With no history, the curve of a site that turns over shows only how old its objects are. */
        if (trend.reading_count > LEAKS_CURVE_POINTS / 4 || trend.dead.bytes < trend.end.live.bytes)
            row->since_ms = estimate_round(reached_ms(judge, row->curve, trend.end.live.bytes));
    }
    return false;
}

bool judge_row(struct judge *judge, struct leaks_row *row)
{
    struct trend apparent = evidence_trend(&judge->evidence, &row->sums, EVIDENCE_APPARENT, judge->from_ms);
    struct trend_reading from = halfway(&apparent);
    bool rises = growth_exceeds(trend_change(&apparent, &from), 2);
    row->verdict = !rises && churns(judge, &apparent, &row->sums) ? LEAKS_CHURN : LEAKS_UNKNOWN;
    row->rate = late_rate(&apparent, &row->sums);
    row->since_ms = estimate_round(judge->from_ms);
    draw_curve(judge, &apparent, row->curve);
    struct trend confirmed = apparent;
    confirmed.end.below = (uint64_t)judge->facts->confirmed_below;
    row->unconfirmed_bytes = fmax(0, row->sums.live.bytes - trend_survivors(&confirmed, -INFINITY, INFINITY).bytes);
    return !judge->confirmed || judge_confirmed(judge, row, &apparent);
}

void judge_open(struct judge *judge, const struct profile *profile, int64_t from_ms)
{
    const struct facts *facts = &profile->facts;
    *judge = (struct judge){.facts = facts, .from_ms = (double)from_ms, .to_ms = (double)facts->time_ms};
    double confirmed_ms = (double)facts->old_collection_ms - judge->from_ms, least_ms = LEAKS_SPAN_MIN_MS;
    /* The last old collection is seldom at the very end of a short window that was asked for. */
    if (from_ms > facts->start_ms)
        least_ms = fmin(least_ms, fmax(judge->to_ms - judge->from_ms, LEAKS_SPAN_MIN_MS) / 2);
    judge->span_min_ms = fmin(fmax(confirmed_ms / 8, least_ms), SPAN_MIN_MAX_MS);
    judge->confirmed = facts->old_collections > 0 && confirmed_ms >= least_ms;
    judge->full_ms = full_since_ms(profile);
    evidence_gather(&judge->evidence, profile);
}

void judge_close(struct judge *judge)
{
    evidence_free(&judge->evidence);
}
