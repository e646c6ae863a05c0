#include "agent/confirm/schedule.h"

#include <math.h>

#define SECOND 1000.0
#define HOUR (3600 * SECOND)

#define HORIZON_MS (24 * HOUR)
#define SPAN_MS (10 * SECOND) /* a verdict needs so much confirmed growth, and a backlog two looks so far apart */
#define WATCH_MS (5 * SECOND) /* young collections must have followed the growth for so long */
#define LATE_MAX_MS (HOUR / 2)
#define GAP_MIN_MS (15 * SECOND)
#define LEAK_GAP_MAX_MS HOUR
#define GARBAGE_GAP_MAX_MS (4 * HOUR)
#define ALWAYS_FIRST_MS (11 * SECOND)
#define ALWAYS_SHARE 0.4 /* of the time so far, so the last four are spread over two thirds of it */
#define GROWTH_MIN_BYTES 1048576.0
#define COLLECTABLE_MIN_BYTES (8 * 1048576.0)

#define FORK_US_PER_GIB 20000.0 /* for the page tables; huge pages take far less */
#define SHORT_PAUSE_US 50000.0  /* a quarter of what G1 allows a young collection */

enum {
    RISES_SURE = 3, /* fewer may be chance, or a load that comes and goes */
    COUNT_MAX = 16,
};

/* Of the samples with numbers from `first` to under `below` that were born at `born_ms` or later. */
static struct schedule_sum sum_of(const struct ledger_samples *samples, uint64_t first, uint64_t below, double born_ms)
{
    struct schedule_sum sum = {0};
    for (const struct tracked *at = samples->items; at < samples->items + samples->count && at->number < below; at++) {
        if (at->number < first || (double)at->time_ms < born_ms)
            continue;
        double bytes = (double)at->size * at->live_weight;
        sum.bytes += bytes;
        sum.variance += bytes * (bytes - (double)at->size);
    }
    return sum;
}

static bool exceeds(double bytes, double deviations, double variance)
{
    return bytes >= GROWTH_MIN_BYTES && bytes * bytes > deviations * deviations * variance;
}

static bool would_fill(const struct schedule_look *look, double bytes, double span_ms)
{
    return bytes / span_ms * HORIZON_MS >= (double)look->heap_max - (double)look->heap_left;
}

static void note_miss(struct schedule *schedule)
{
    schedule->rises = 0;
    schedule->misses += schedule->suspected && schedule->misses < COUNT_MAX;
    schedule->suspected = false;
}

static void review(struct schedule *schedule, const struct schedule_look *look)
{
    const struct wire_old *old = &look->examined.old;
    struct schedule_level *level = &schedule->level;
    struct schedule_sum all = sum_of(&look->samples, 0, old->below, 0);
    schedule->confirmed_ms = old->time_ms;
    schedule->lowest_bytes = all.bytes;
    schedule->lowest_collectable_bytes = look->collectable_bytes;
    double span_ms = (double)(old->time_ms - level->time_ms), rise = all.bytes - level->sum.bytes;
    if (span_ms < SPAN_MS)
        return;
    /* Only the samples that came or went in between add noise. */
    double came = sum_of(&look->samples, level->below, old->below, 0).variance;
    double went = fmax(0, level->sum.variance + came - all.variance);
    bool rose_outside = look->collectable_bytes - level->collectable_bytes >= COLLECTABLE_MIN_BYTES;
    *level = (struct schedule_level){old->time_ms, old->below, all, look->collectable_bytes};
    if (!rose_outside && (!exceeds(rise, 2, came + went) || !would_fill(look, rise, span_ms))) {
        note_miss(schedule);
        return;
    }
    schedule->suspected = false;
    schedule->rises += schedule->rises < COUNT_MAX;
    if (schedule->rises >= RISES_SURE)
        schedule->misses = 0;
}

static double gap_ms(const struct schedule *schedule)
{
    if (schedule->rises > 0)
        return fmin(fmax(ldexp(SPAN_MS, (int)schedule->rises - 1), GAP_MIN_MS), LEAK_GAP_MAX_MS);
    return fmin(ldexp(GAP_MIN_MS, 2 * (int)schedule->misses), GARBAGE_GAP_MAX_MS);
}

/* The rate is that of the later half, since what was loaded once and has stopped threatens nothing. */
static bool threatens(const struct schedule_look *look, double rise)
{
    const struct wire_examined *examined = &look->examined;
    double span_ms = (double)examined->time_ms - (double)examined->old.time_ms;
    if (span_ms < WATCH_MS)
        return false;
    double late_ms = fmin(span_ms / 2, LATE_MAX_MS);
    struct schedule_sum unconfirmed = sum_of(&look->samples, examined->old.below, examined->below, 0);
    struct schedule_sum late =
        sum_of(&look->samples, examined->old.below, examined->below, (double)examined->time_ms - late_ms);
    return exceeds(rise, 3, unconfirmed.variance) && exceeds(late.bytes, 2, late.variance) &&
           would_fill(look, fmin(rise, late.bytes), late_ms);
}

bool schedule_is_due(struct schedule *schedule, const struct schedule_look *look)
{
    if (look->examined.old.time_ms > schedule->confirmed_ms)
        review(schedule, look);
    double bytes = sum_of(&look->samples, 0, look->examined.below, 0).bytes;
    schedule->lowest_bytes = fmin(schedule->lowest_bytes, bytes);
    schedule->lowest_collectable_bytes = fmin(schedule->lowest_collectable_bytes, look->collectable_bytes);
    bool piles_up = look->collectable_bytes > schedule->last_collectable_bytes &&
                    look->collectable_bytes - schedule->lowest_collectable_bytes >= 2 * COLLECTABLE_MIN_BYTES;
    schedule->last_collectable_bytes = look->collectable_bytes;
    double now_ms = (double)look->time_ms, tried_ms = (double)schedule->tried_ms;
    bool suspected = now_ms >= fmax(tried_ms, (double)schedule->confirmed_ms) + gap_ms(schedule) &&
                     (piles_up || threatens(look, bytes - schedule->lowest_bytes));
    bool regular =
        schedule->always && now_ms >= fmax(ALWAYS_FIRST_MS, tried_ms + fmin(tried_ms * ALWAYS_SHARE, LEAK_GAP_MAX_MS));
    if (!suspected && !regular)
        return false;
    schedule->tried_ms = look->time_ms;
    schedule->suspected = suspected;
    return true;
}

void schedule_failed(struct schedule *schedule)
{
    note_miss(schedule);
}

bool schedule_allows_fork(struct schedule_fork fork)
{
    double resident = (double)fork.resident_bytes, pause_us = resident / 0x1p30 * FORK_US_PER_GIB;
    /* A pause that was longer than that may have been bad luck, and must not be the last. */
    if (fork.last_resident_bytes > 0)
        pause_us = fmin(pause_us, (double)fork.last_pause_us * resident / (double)fork.last_resident_bytes);
    return pause_us <= fmax(SHORT_PAUSE_US, (double)fork.usual_pause_us);
}
