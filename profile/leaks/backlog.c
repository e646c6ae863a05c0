#include "profile/leaks/backlog.h"

#include <math.h>

enum {
    QUEUE_SAMPLES_MIN = 8
};

/* A site that stood still for the last sixth of a window had been this much faster than its mean until then. */
static const double steeper = 1.2;

/*
 * The straight line from a reading to the trend's end.
 *
 * A queue's length is its delay times its inflow, and the age of its oldest sample gives the delay to within a sample
 * or two. That is far less noise than its bytes have, so the shape of a queue's rise is judged by age.
 */
struct line {
    const struct trend *trend;
    const struct trend_reading *base;
    double span_ms;
    struct trend_amount bytes; /* the rise of the live bytes */
    struct trend_amount rise;  /* the same, or what the ages make of it */
    double inflow_per_ms;      /* 0 unless the ages are used */
};

/* Whether objects leave in the order of their birth, which leaves as many survivors of each age. */
static bool is_queue(const struct trend *trend)
{
    const struct trend_reading *end = &trend->end;
    double oldest_ms = end->time_ms - end->age_ms;
    return end->age_ms > 0 && trend_born_by(trend, INFINITY) >= QUEUE_SAMPLES_MIN &&
           trend_survivors(trend, -INFINITY, oldest_ms + end->age_ms / 4).bytes >= end->live.bytes / 8 &&
           trend_survivors(trend, -INFINITY, oldest_ms + end->age_ms / 2).bytes >= end->live.bytes / 3;
}

static bool has_age(const struct trend_reading *reading)
{
    return reading->age_ms > 0 || reading->live.bytes == 0;
}

/* The noise of a difference between two ages, in bytes: a gap between samples at each, and their place in a burst. */
static double age_variance(const struct trend *trend)
{
    const struct trend_reading *end = &trend->end;
    double gap = end->live.bytes / (double)trend_born_by(trend, INFINITY);
    double burst = end->live.bytes / end->age_ms * trend_usual_pause_ms(trend, -INFINITY);
    return 2 * gap * gap + burst * burst / 6;
}

/* What all lines of a trend have in common. */
static struct line any_line(const struct trend *trend)
{
    if (!is_queue(trend))
        return (struct line){.trend = trend};
    return (struct line){.trend = trend,
                         .rise.variance = age_variance(trend),
                         .inflow_per_ms = trend->end.live.bytes / trend->end.age_ms};
}

static struct trend_amount rise_from(const struct line *line, const struct trend_reading *at)
{
    if (line->inflow_per_ms == 0 || !has_age(at))
        return trend_change(line->trend, at);
    return (struct trend_amount){line->inflow_per_ms * (line->trend->end.age_ms - at->age_ms), line->rise.variance};
}

/* Ages and bytes disagree when the inflow has changed, and then the bytes are what matters. */
static struct line line_from(struct line line, const struct trend_reading *base)
{
    line.base = base;
    line.span_ms = line.trend->end.time_ms - base->time_ms;
    line.bytes = trend_change(line.trend, base);
    line.rise = rise_from(&line, base);
    double slack = fmax(GROWTH_LIKELY * sqrt(line.bytes.variance), line.bytes.bytes / 3);
    if (!has_age(base) || fabs(line.rise.bytes - line.bytes.bytes) > slack) {
        line.rise = line.bytes;
        line.inflow_per_ms = 0;
    }
    return line;
}

/* Whether the oldest sample of one reading had died by another. An age is a float, and so is rounded. */
static bool lost_oldest(const struct trend_reading *from, const struct trend_reading *to)
{
    return has_age(from) && has_age(to) &&
           (to->time_ms - to->age_ms) - (from->time_ms - from->age_ms) > 1 + to->age_ms / 1e6;
}

/* While young collections keep finding the oldest sample dead, no garbage of the site lies in the old generation. */
static bool is_exact(const struct trend *trend, const struct trend_reading *at)
{
    if (at->confirmed)
        return true;
    const struct trend_reading *first = trend->readings, *last = first + trend->reading_count - 1;
    const struct trend_reading *before = at, *after = at;
    while (before > first && before->time_ms == at->time_ms)
        before--;
    while (after < last && after->time_ms == at->time_ms && !after->confirmed)
        after++;
    return !after->confirmed && lost_oldest(before, at) && lost_oldest(at, after);
}

/* Whether the site has fallen, or for long enough has risen by less than `pace` times what the line does. */
static bool has_stopped(const struct line *line, double pace, double deviations)
{
    const struct trend *trend = line->trend;
    double quiet_ms = growth_stall_ms(line->span_ms, 0);
    for (const struct trend_reading *at = trend->readings; at < trend->readings + trend->reading_count; at++) {
        double ago_ms = trend->end.time_ms - at->time_ms;
        if (at->time_ms < trend->from_ms || !is_exact(trend, at))
            continue;
        struct trend_amount rise = rise_from(line, at);
        double expected = fmin(1, ago_ms / line->span_ms) * line->rise.bytes, noise = sqrt(rise.variance);
        if (ago_ms >= quiet_ms ? expected - rise.bytes > fmax(expected * (1 - pace), deviations * noise)
                               : -rise.bytes > fmax(line->rise.bytes / 10, GROWTH_LIKELY * noise))
            return true;
    }
    return false;
}

/* A cache that fills keeps all that it gets. A backlog loses objects all along, its oldest among them. */
static bool was_drained(const struct trend_reading *from, const struct trend_reading *at)
{
    return at->dead - from->dead > fmax(GROWTH_BYTES_MIN, at->live.bytes / 2) &&
           at->age_ms < (at->time_ms - from->time_ms) * 0.75;
}

/*
 * Whether a reading shows that the site has risen as fast after it as before it, and so has not filled up early. An
 * upper bound can do that too. An early reading alone could be where a cache's filling happens to cross the line.
 */
static bool bears_out(const struct line *line, const struct trend_reading *at)
{
    double share = (at->time_ms - line->base->time_ms) / line->span_ms;
    struct trend_amount after = rise_from(line, at);
    double before = line->rise.bytes - after.bytes;
    bool by_age = line->inflow_per_ms > 0 && has_age(at);
    double noise = sqrt(by_age ? after.variance / 2 : at->live.variance + line->base->live.variance);
    if (!growth_exceeds(after, GROWTH_SURE) || before < GROWTH_LIKELY * noise)
        return false;
    /* A full queue whose inflow slows gets older and no longer, which the bytes of a confirmed reading show. */
    struct trend_amount bytes = trend_change(line->trend, at);
    if (at->confirmed && bytes.bytes < after.bytes / 2 && after.bytes - bytes.bytes > 2 * sqrt(bytes.variance))
        return false;
    if (at->confirmed && share >= 0.4)
        return after.bytes >= (1 - share) * line->rise.bytes * 2 / 3;
    return share >= 0.1 && was_drained(line->base, at) && before + noise <= steeper * share * line->rise.bytes;
}

/* Whether an exact reading lies so far above the line that the rise has slowed since, or has just ended. */
static bool bends_at(const struct line *line, const struct trend_reading *at)
{
    double ago_ms = line->trend->end.time_ms - at->time_ms, expected = ago_ms / line->span_ms * line->rise.bytes;
    struct trend_amount rise = rise_from(line, at);
    double most = fmin(expected * 0.8, line->rise.bytes / 5);
    return ago_ms >= growth_stall_ms(0, 0) && expected - rise.bytes > fmax(most, GROWTH_LIKELY * sqrt(rise.variance)) &&
           is_exact(line->trend, at);
}

/* Whether it has risen far faster than the line since a confirmed reading, as a batch does that is being built. */
static bool leaps_from(const struct line *line, const struct trend_reading *at)
{
    double expected = (line->trend->end.time_ms - at->time_ms) / line->span_ms * line->bytes.bytes;
    struct trend_amount rise = trend_change(line->trend, at);
    return at->confirmed && rise.bytes > fmax(line->bytes.bytes / 5, 2 * expected + 2 * sqrt(rise.variance));
}

/* Whether the site follows the line: it did not rise only early or only late, nor was it seen as high before. */
static bool follows(const struct line *line)
{
    const struct trend *trend = line->trend;
    double confirmed_ms = trend->from_ms;
    bool borne_out = false;
    for (const struct trend_reading *at = trend->readings; at < trend->readings + trend->reading_count; at++) {
        if (at->time_ms < trend->from_ms)
            continue;
        struct trend_amount after = rise_from(line, at);
        double before = line->rise.bytes - after.bytes;
        double expected = (at->time_ms - line->base->time_ms) / line->span_ms * line->rise.bytes;
        confirmed_ms = at->confirmed ? at->time_ms : confirmed_ms;
        /* Far from any confirmed reading, an upper bound is all that is known of an earlier rise and fall. */
        bool telling = at->confirmed || at->time_ms - confirmed_ms > line->span_ms / 2;
        if (expected <= 0 ? telling && after.bytes < line->rise.bytes / 2
                          : expected - before > fmax(expected / 2, GROWTH_LIKELY * sqrt(after.variance)))
            return false;
        if (expected > 0 && (bends_at(line, at) || leaps_from(line, at)))
            return false;
        borne_out |= expected > 0 && bears_out(line, at);
    }
    return borne_out;
}

static bool still_fills(const struct line *line)
{
    const struct trend *trend = line->trend;
    return trend->idle_ms <= growth_stall_ms(line->span_ms, 0);
}

static bool backs_up(const struct line *line, struct growth *growth)
{
    double base_ms = line->base->time_ms;
    bool many = trend_born_by(line->trend, INFINITY) >= GROWTH_MANY_SAMPLES;
    /* A full queue that holds its producer back gets older for a while, and no longer. */
    struct line in_bytes = *line;
    in_bytes.rise = line->bytes;
    in_bytes.inflow_per_ms = 0;
    if (!growth_exceeds(line->rise, GROWTH_SURE) || !growth_exceeds(line->bytes, many ? GROWTH_LIKELY : GROWTH_SURE) ||
        trend_survivors(line->trend, base_ms, base_ms + line->span_ms / 3).bytes >= line->bytes.bytes / 8 ||
        !still_fills(line) || !follows(line) || has_stopped(line, 0.6, 2) ||
        has_stopped(&in_bytes, 1.0 / 3, GROWTH_LIKELY))
        return false;
    *growth = growth_since(line->trend, line->base, 0);
    return true;
}

/* The rules for one array that is copied know more. */
static bool applies(const struct trend *trend)
{
    return trend->reading_count > 0 && trend->end.live.bytes > 4 * trend->end.largest;
}

bool backlog_find(const struct trend *trend, double span_min_ms, struct growth *growth)
{
    if (!applies(trend))
        return false;
    struct line any = any_line(trend), line;
    const struct trend_reading start = {.time_ms = trend->start_ms};
    if (trend->from_ms <= trend->start_ms && trend->end.time_ms - trend->start_ms >= span_min_ms) {
        line = line_from(any, &start);
        if (backs_up(&line, growth))
            return true;
    }
    /* Each line is a tenth shorter than the last from a reading of its kind. */
    double longest_ms[2] = {trend->end.time_ms - trend->from_ms, trend->end.time_ms - trend->from_ms};
    for (const struct trend_reading *at = trend->readings; at < trend->readings + trend->reading_count; at++) {
        double span_ms = trend->end.time_ms - at->time_ms;
        if (span_ms > longest_ms[at->confirmed] || span_ms < span_min_ms)
            continue;
        longest_ms[at->confirmed] = span_ms * 0.9;
        line = line_from(any, at);
        if (backs_up(&line, growth))
            return true;
    }
    return false;
}

static bool has_risen(const struct line *line)
{
    bool precise = line->base->confirmed && trend_born_by(line->trend, INFINITY) >= GROWTH_MANY_SAMPLES;
    return growth_exceeds(line->rise, GROWTH_SURE) && growth_exceeds(line->bytes, precise ? 1 : GROWTH_LIKELY) &&
           line->rise.bytes >= line->trend->end.live.bytes / 10;
}

bool backlog_is_possible(const struct trend *trend, struct growth *growth)
{
    const struct trend_reading start = {.time_ms = trend->start_ms};
    if (!applies(trend))
        return false;
    struct line any = any_line(trend);
    for (size_t i = trend->reading_count; i-- > 0 && trend->readings[i].time_ms >= trend->from_ms;) {
        const struct trend_reading *at = &trend->readings[i];
        /* A site is followed only once it holds something, so nothing is known of its deaths until then. */
        bool unseen = at->live.bytes == 0 && i + 1 == trend->reading_count;
        if (!unseen && !was_drained(&start, at))
            continue;
        struct line line = line_from(any, at);
        if (has_risen(&line) && still_fills(&line) && trend_lost(trend, at) >= at->live.bytes / 4 &&
            !has_stopped(&line, 1.0 / 3, GROWTH_LIKELY)) {
            *growth = growth_since(trend, at, 0);
            return true;
        }
    }
    return false;
}
