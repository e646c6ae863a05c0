#include "profile/leaks.h"

#include "profile/judge.h"
#include "profile/memory.h"
#include "profile/outside.h"

#include <math.h>
#include <stdlib.h>

const char *leaks_verdict_name(enum leaks_verdict verdict)
{
    static const char *const names[] = {"growing", "unknown", "plateau", "churn"};
    return names[verdict];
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
    struct judge judge;
    judge_open(&judge, profile, leaks.from_ms);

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
    judge_close(&judge);
    return leaks;
}

void leaks_free(struct leaks *leaks)
{
    free(leaks->rows);
}
