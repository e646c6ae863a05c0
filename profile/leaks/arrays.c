#include "profile/leaks/arrays.h"

#include <math.h>

enum {
    LARGE_OBJECT = 1 << 20
};

struct step {
    double size, time_ms;
    double doubt_ms; /* it came at most so much earlier */
};

/* The new sizes that a site's largest object has reached since it last shrank. */
struct stairs {
    struct step first, second, below, top;
    double pause_ms; /* the longest between two steps */
    int steps;
};

static void climb(struct stairs *stairs, struct step step)
{
    if (step.size < stairs->top.size * 0.8)
        *stairs = (struct stairs){0};
    if (step.size <= stairs->top.size * 1.05)
        return;
    if (stairs->steps++ == 0)
        stairs->first = stairs->top = step;
    if (stairs->steps == 2)
        stairs->second = step;
    stairs->pause_ms = fmax(stairs->pause_ms, step.time_ms - stairs->top.time_ms);
    stairs->below = stairs->top;
    stairs->top = step;
}

/* The array's size shows through the dead copies, so every reading counts. */
static struct stairs stairs_of(const struct trend *trend)
{
    struct stairs stairs = {0};
    double before_ms = trend->start_ms;
    for (size_t i = 0; i <= trend->reading_count; i++) {
        const struct trend_reading *at = i < trend->reading_count ? &trend->readings[i] : &trend->end;
        if (at->largest_ms >= trend->from_ms && (at->largest > 0 || i < trend->reading_count))
            climb(&stairs, (struct step){at->largest, at->largest_ms, at->largest_ms - before_ms});
        before_ms = fmax(before_ms, at->largest_ms);
    }
    return stairs;
}

bool arrays_find(const struct trend *trend, double span_min_ms, int steps, struct growth *growth)
{
    struct stairs stairs = stairs_of(trend);
    struct step top = stairs.top;
    double span_ms = trend->now_ms - stairs.first.time_ms;
    if (stairs.steps < steps || top.size < LARGE_OBJECT || span_ms < span_min_ms ||
        top.size - stairs.first.size < GROWTH_BYTES_MIN ||
        trend->now_ms - top.time_ms > growth_stall_ms(span_ms, 2.5 * stairs.pause_ms))
        return false;
    /* At the moment of a copy the contents are as large as the array before. The first size may be seen late. */
    struct step base = stairs.steps > 2 ? stairs.second : stairs.first;
    double filled = stairs.below.size / top.size, between_ms = fmax(1, top.time_ms - base.time_ms);
    double per_ms = filled * (top.size - base.size) / between_ms;
    double doubt = fmax(top.doubt_ms, base.doubt_ms) / between_ms + base.size / top.size / 10;
    *growth = (struct growth){per_ms, per_ms * fmin(1, GROWTH_PACE_ERROR + doubt), stairs.first.time_ms,
                              .array = {top.size, stairs.below.size, top.time_ms}};
    return true;
}

double arrays_full_in_ms(struct growth_array array, double per_ms, double now_ms, double room, double others_per_ms)
{
    double factor = fmax(1.05, array.bytes / array.previous_bytes), size = array.bytes;
    for (;;) {
        double in_ms = fmax(0, array.copied_ms + (size - array.previous_bytes) / per_ms - now_ms);
        if (!(size * factor <= room - (size - array.bytes) - others_per_ms * in_ms))
            return in_ms;
        size *= factor;
    }
}
