#include "profile/leaks.h"

#include "profile/evidence.h"
#include "profile/growth.h"
#include "profile/memory.h"
#include "profile/outside.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SPAN_MIN_MAX_MS = 10 * 60 * 1000,
    CHURN_LIFE_MS = 500,
};

struct judge {
    struct evidence evidence;
    const struct facts *facts;
    double from_ms, to_ms;
    double span_min_ms; /* in a JVM that has run for days, a rise of some seconds is a batch of work */
    double full_ms;     /* since when the heap has been full; 0 if it is not */
    bool confirmed;     /* the old generation was collected late enough in the window */
};

const char *leaks_verdict_name(enum leaks_verdict verdict)
{
    static const char *const names[] = {"growing", "unknown", "plateau", "churn"};
    return names[verdict];
}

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
    bool faint = live <= estimate_error(&(struct estimate){1, live, 0, trend->end.live.variance}, &sums->basis);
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

/* In a JVM that ran out of memory, or may have: since when collections of the old generation have left the heap nearly
 * full. */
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

/* `apparent` has lost its readings by now. Returns whether more collections of the old generation are what it lacks. */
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

/* Returns as judge_confirmed does. */
static bool judge_row(struct judge *judge, struct leaks_row *row)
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

static double rank_of(const struct leaks_row *row)
{
    if (row->verdict == LEAKS_PLATEAU)
        return row->sums.live.bytes;
    return row->verdict == LEAKS_CHURN ? row->sums.allocated.bytes : row->rate.bytes_per_hour;
}

/* By verdict, but a stray sample or two of unknown fate come after the plateaus. */
static int tier_of(const struct leaks_row *row)
{
    bool stray = row->verdict == LEAKS_UNKNOWN && row->rate.bytes_per_hour <= row->rate.error / 2;
    return stray ? 2 * LEAKS_PLATEAU + 1 : 2 * (int)row->verdict;
}

static int worst_first(const void *left, const void *right)
{
    const struct leaks_row *a = left, *b = right;
    if (tier_of(a) != tier_of(b))
        return tier_of(a) < tier_of(b) ? -1 : 1;
    if (rank_of(a) != rank_of(b))
        return rank_of(a) > rank_of(b) ? -1 : 1;
    if (a->sums.live.bytes != b->sums.live.bytes)
        return a->sums.live.bytes > b->sums.live.bytes ? -1 : 1;
    return (a->sums.origin > b->sums.origin) - (a->sums.origin < b->sums.origin);
}

/* By a site's number, whether the filter keeps it. */
static bool *wanted_sites(struct evidence *evidence, const char *filter)
{
    const struct profile *profile = evidence->profile;
    bool *wanted = memory_new(evidence->index.names.count, sizeof *wanted);
    bool *origins = group_filter(profile, filter);
    for (uint32_t origin = 0; origin < profile->origin_keys.count; origin++)
        wanted[site_index_of(&evidence->index, profile, origin)] |= origins[origin];
    free(origins);
    return wanted;
}

static void sum_growth(struct leaks *leaks, const struct facts *facts, double confirmed_bytes)
{
    for (; leaks->growing < leaks->count && leaks->rows[leaks->growing].verdict == LEAKS_GROWING; leaks->growing++) {
        leaks->growth.bytes_per_hour += leaks->rows[leaks->growing].rate.bytes_per_hour;
        leaks->growth.error = hypot(leaks->growth.error, leaks->rows[leaks->growing].rate.error);
    }
    leaks->full_in_ms = -1;
    if (leaks->growing == 0 || facts->heap_max_bytes == 0)
        return;
    /* The JVM's own figure includes garbage, and ours lacks what was there before an attach. */
    double per_ms = leaks->growth.bytes_per_hour / LEAKS_HOUR_MS;
    double held = (double)facts->heap_after_collection_bytes;
    if (!facts->attached)
        held = fmin(held, confirmed_bytes + per_ms * fmax(0, (double)(facts->time_ms - facts->old_collection_ms)));
    leaks->full_in_ms = fmax(0, (double)facts->heap_max_bytes - held) / per_ms;
}

static enum leaks_answer answer_of(const struct leaks *leaks, const struct judge *judge, bool lacks_collection)
{
    if (leaks->growing > 0)
        return LEAKS_FOUND;
    if (leaks->count == 0)
        return LEAKS_NO_SAMPLES;
    if (!judge->facts->sampling)
        return LEAKS_STOPPED;
    if (judge->to_ms - judge->from_ms < LEAKS_SPAN_MIN_MS)
        return LEAKS_TOO_SHORT;
    if (lacks_collection)
        return LEAKS_UNCONFIRMED;
    const struct leaks_row *first = leaks->rows;
    return first->verdict == LEAKS_UNKNOWN && first->rate.bytes_per_hour > first->rate.error / 2 ? LEAKS_TOO_FEW
                                                                                                 : LEAKS_NONE;
}

struct leaks leaks_judge(const struct profile *profile, struct leaks_options options)
{
    const struct facts *facts = &profile->facts;
    struct leaks leaks = {.from_ms = facts->start_ms, .to_ms = facts->time_ms};
    if (options.window_ms > 0 && leaks.to_ms - leaks.from_ms > options.window_ms)
        leaks.from_ms = leaks.to_ms - options.window_ms;
    struct judge judge = {.facts = facts, .from_ms = (double)leaks.from_ms, .to_ms = (double)leaks.to_ms};
    double confirmed_ms = (double)facts->old_collection_ms - judge.from_ms;
    /* The last old collection is seldom at the very end of a short window that was asked for. */
    bool narrowed = leaks.from_ms > facts->start_ms;
    double least_ms =
        fmin(LEAKS_SPAN_MIN_MS, narrowed ? fmax((double)options.window_ms, LEAKS_SPAN_MIN_MS) / 2 : INFINITY);
    judge.span_min_ms = fmin(fmax(confirmed_ms / 8, least_ms), SPAN_MIN_MAX_MS);
    judge.confirmed = facts->old_collections > 0 && confirmed_ms >= least_ms;
    judge.full_ms = full_since_ms(profile);
    evidence_gather(&judge.evidence, profile);

    struct group_rows sites = group_profile(profile, (struct group_options){.by = GROUP_BY_SITE, .order = GROUP_LIVE});
    bool *wanted = wanted_sites(&judge.evidence, options.filter);
    bool lacks_collection = false;
    double confirmed_bytes = 0;
    leaks.rows = memory_new(sites.count, sizeof *leaks.rows);
    for (size_t i = 0; i < sites.count; i++) {
        struct leaks_row row = {.sums = sites.items[i]};
        bool lacks = judge_row(&judge, &row);
        confirmed_bytes += row.sums.live.bytes - row.unconfirmed_bytes;
        if (wanted[site_index_of(&judge.evidence.index, profile, row.sums.origin)]) {
            leaks.rows[leaks.count++] = row;
            lacks_collection |= lacks;
        }
    }
    qsort(leaks.rows, leaks.count, sizeof *leaks.rows, worst_first);
    sum_growth(&leaks, facts, confirmed_bytes);
    leaks.answer = answer_of(&leaks, &judge, lacks_collection);
    leaks.outside = outside_growth(&profile->history, leaks.from_ms);
    free(wanted);
    free(sites.items);
    evidence_free(&judge.evidence);
    return leaks;
}

void leaks_free(struct leaks *leaks)
{
    free(leaks->rows);
}
