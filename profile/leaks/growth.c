#include "profile/leaks/growth.h"

#include <math.h>

enum {
    BANDS = 6,
    STALL_MIN_MS = 3000,
    STALL_MAX_MS = 3600 * 1000,
};

static const double window_ratio = 1.25;

/* A stretch of time up to the trend's end. */
struct window {
    struct trend_reading base;
    double span_ms;
    struct trend_amount change;
    double pause_ms; /* see trend_usual_pause_ms */
};

bool growth_exceeds(struct trend_amount amount, double deviations)
{
    return amount.bytes >= GROWTH_BYTES_MIN && amount.bytes > deviations * sqrt(amount.variance);
}

struct growth growth_since(const struct trend *trend, const struct trend_reading *from, double one_more)
{
    struct trend_amount change = trend_change(trend, from);
    double span_ms = fmax(1, trend->end.time_ms - from->time_ms);
    return (struct growth){.per_ms = change.bytes / span_ms,
                           .error = (1.96 * sqrt(change.variance) + 3 * one_more) / span_ms,
                           .since_ms = from->time_ms};
}

/* What is left of the allocations in a part of the window, given as fractions of it. */
static struct trend_amount band(const struct trend *trend, const struct window *window, double from, double to)
{
    double base_ms = window->base.time_ms;
    return trend_survivors(trend, from > 0 || window->base.below > 0 ? base_ms + from * window->span_ms : -INFINITY,
                           base_ms + to * window->span_ms);
}

double growth_stall_ms(double span_ms, double pause_ms)
{
    return fmax(fmin(fmax(span_ms / 5, STALL_MIN_MS), STALL_MAX_MS), pause_ms);
}

/* A cache that turns over has new survivors all the time, and only the readings show that it is full. */
static bool has_levelled(const struct trend *trend, const struct window *window, double quiet_ms)
{
    for (const struct trend_reading *at = trend->readings; at < trend->readings + trend->reading_count; at++) {
        double share = (trend->end.time_ms - at->time_ms) / window->span_ms;
        if (!at->confirmed || share * window->span_ms < quiet_ms || share > 0.75)
            continue;
        struct trend_amount change = trend_change(trend, at);
        double expected = share * window->change.bytes;
        double noise = sqrt(fmax(change.variance, share * window->change.variance));
        if (expected - change.bytes > fmax(expected * 2 / 3, GROWTH_LIKELY * noise))
            return true;
    }
    return false;
}

/* A batch that is built up and released again and again rises each time, but to no new height. */
static bool is_new_height(const struct trend *trend, const struct window *window)
{
    for (const struct trend_reading *at = trend->readings; at < trend->readings + trend->reading_count; at++) {
        bool before = at->time_ms >= trend->from_ms && at->time_ms < window->base.time_ms;
        if (at->confirmed && before && trend->end.live.bytes - at->live.bytes < window->change.bytes / 2)
            return false;
    }
    return true;
}

/* The rate over the later part of the window, which leaves out whatever was loaded at its start. */
static bool rate_from_middle(const struct trend *trend, const struct window *window, struct growth *growth)
{
    double span_ms = window->span_ms;
    struct trend_reading middle = trend_reading_near(trend, window->base.time_ms + span_ms * 0.4, span_ms * 0.2);
    struct trend_amount change = trend_change(trend, &middle);
    double doubt = middle.confirmed ? 0 : trend_lost(trend, &middle); /* it may have been garbage then, or not */
    /* A cache's filling makes the whole window sure. If it turns over, the later part must be sure by itself. */
    bool turns_over = trend_lost(trend, &middle) > change.bytes;
    if (doubt > change.bytes / 4 || change.bytes < window->change.bytes / 5 ||
        !growth_exceeds(change, turns_over ? GROWTH_SURE : GROWTH_LIKELY))
        return false;
    double rest_ms = trend->end.time_ms - middle.time_ms;
    *growth = growth_since(trend, &middle, 0);
    growth->per_ms += doubt / 2 / rest_ms;
    growth->error += (doubt / 2 + growth->per_ms * window->pause_ms) / rest_ms;
    return true;
}

/*
 * With no reading in the middle, the ages must tell. A leak leaves as much of its old allocations as of its newer ones;
 * a cache leaves a lump from its filling, or less of the old. The last band may hold what is about to be released.
 */
static bool rate_from_ages(const struct trend *trend, const struct window *window, struct growth *growth)
{
    if (trend_reading_near(trend, window->base.time_ms + window->span_ms * 0.4, window->span_ms * 0.2).confirmed)
        return false;
    double first = band(trend, window, 0, 1.0 / BANDS).bytes;
    struct trend_amount inner = band(trend, window, 1.0 / BANDS, 1 - 1.0 / BANDS);
    double older = band(trend, window, 1.0 / BANDS, 0.5).bytes, newer = inner.bytes - older;
    double mean = inner.bytes / (BANDS - 2);
    if (!growth_exceeds(inner, GROWTH_SURE) || trend_lost(trend, &window->base) > window->change.bytes / 2 ||
        first > 1.6 * mean || first < mean / 2 || newer > 1.5 * older || newer < older / 2)
        return false;
    double inner_ms = window->span_ms * (BANDS - 2) / BANDS;
    *growth = (struct growth){.per_ms = inner.bytes / inner_ms};
    growth->error = (1.96 * sqrt(inner.variance) + growth->per_ms * window->pause_ms) / inner_ms;
    return true;
}

static bool piles_up_in(const struct trend *trend, struct window *window, struct growth *growth)
{
    double grown = window->change.bytes;
    if (!growth_exceeds(window->change, GROWTH_SURE) || grown < trend_lost(trend, &window->base) / 4 ||
        band(trend, window, 0, 1.0 / 3).bytes < grown / 8 || band(trend, window, 1.0 / 3, 2.0 / 3).bytes < grown / 12)
        return false;
    window->pause_ms = trend_usual_pause_ms(trend, window->base.time_ms);
    double quiet_ms = growth_stall_ms(window->span_ms, 3 * window->pause_ms);
    if (trend->idle_ms > quiet_ms || has_levelled(trend, window, quiet_ms) || !is_new_height(trend, window) ||
        !(rate_from_middle(trend, window, growth) || rate_from_ages(trend, window, growth)))
        return false;
    growth->since_ms = fmax(window->base.time_ms, trend->samples[trend_born_by(trend, window->base.time_ms)].birth_ms);
    return true;
}

/* The longest window that shows it tells since when. */
bool growth_find(const struct trend *trend, double span_min_ms, struct growth *growth)
{
    double span_ms = trend->end.time_ms - trend->from_ms;
    while (span_ms >= span_min_ms) {
        struct window window = {.base = trend_reading_near(trend, trend->end.time_ms - span_ms, span_ms / 5)};
        window.span_ms = trend->end.time_ms - window.base.time_ms;
        window.change = trend_change(trend, &window.base);
        if (window.span_ms >= span_min_ms * 0.8 && piles_up_in(trend, &window, growth))
            return true;
        span_ms /= window_ratio;
    }
    return false;
}
