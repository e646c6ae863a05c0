#include "profile/leaks/heap_floor.h"

#include <math.h>

enum {
    PARTS = 3,
    STEP_MIN = 4 << 20, /* ZGC counts in pages of 2 MiB */
};

struct level {
    double time_ms, bytes;
};

static double slope(struct level from, struct level to)
{
    return (to.bytes - from.bytes) / fmax(1, to.time_ms - from.time_ms);
}

static bool steps_up(struct level from, struct level to)
{
    return to.bytes - from.bytes > fmax(STEP_MIN, to.bytes / 10);
}

struct heap_floor heap_floor_of(const struct history *history, double from_ms, double to_ms)
{
    /* What a concurrent collector leaves includes new objects, so the least of each part of the window counts. */
    struct level lows[PARTS] = {{0}}, last = {0};
    size_t confirmed = 0, late = 0;
    double lag_ms = 0;
    for (size_t i = 0; i < history->count; i++) {
        const struct history_point *point = &history->points[i];
        if (!point->confirmed || (double)point->time_ms < from_ms)
            continue;
        confirmed++;
        if (point->time_ms - point->examined_ms > HEAP_FLOOR_LATE_MS) {
            late++;
            lag_ms = (double)(point->time_ms - point->examined_ms);
        }
        last = (struct level){(double)point->time_ms, (double)point->heap_used_bytes};
        struct level *low = &lows[(int)fmin(PARTS - 1, PARTS * (last.time_ms - from_ms) / fmax(1, to_ms - from_ms))];
        if (low->time_ms == 0 || last.bytes <= low->bytes)
            *low = last;
    }
    struct heap_floor floor = {0};
    if (2 * late <= confirmed)
        return floor;
    floor.lag_ms = lag_ms;
    struct level before = lows[1].time_ms > 0 ? lows[1] : lows[0], after = lows[2].time_ms > 0 ? lows[2] : last;
    floor.may_rise = before.time_ms > 0 && steps_up(before, after);
    double per_ms = slope(lows[0], last);
    floor.rises = floor.may_rise && lows[0].time_ms > 0 && lows[2].time_ms > 0 && steps_up(lows[0], lows[1]) &&
                  slope(lows[1], last) > per_ms * 0.7 &&
                  (last.time_ms == lows[2].time_ms || last.bytes > lows[2].bytes);
    if (!floor.rises)
        return floor;
    floor.bytes = last.bytes - lows[0].bytes;
    floor.growth = (struct growth){
        .per_ms = per_ms, .error = fmax(per_ms / 4, fabs(slope(lows[1], last) - per_ms)), .since_ms = lows[0].time_ms};
    return floor;
}
