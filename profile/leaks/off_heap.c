#include "profile/leaks/off_heap.h"

#include <math.h>

enum {
    PARTS = 4, /* the first is left out, since a JVM's code and classes grow as it starts */
    BYTES_MIN = 32 << 20,
};

struct leaks_rate off_heap_growth(const struct history *history, int64_t from_ms)
{
    static const struct leaks_rate none = {0};
    if (history->count == 0)
        return none;
    const struct history_point *last = &history->points[history->count - 1];
    double start_ms = fmax((double)from_ms, (double)history->points[0].time_ms);
    double part_ms = ((double)last->time_ms - start_ms) / PARTS;
    if (part_ms * PARTS < LEAKS_SPAN_MIN_MS)
        return none;

    /* The heap's pages are resident once they have been used, until the JVM gives them back. */
    double touched = 0, levels[PARTS] = {0}, heaps[PARTS] = {0}, times[PARTS] = {0};
    for (const struct history_point *point = history->points; point <= last; point++) {
        touched = fmin(fmax(touched, (double)point->heap_peak_bytes), (double)point->heap_committed_bytes);
        for (int part = 0; part < PARTS; part++) {
            if (point->resident_bytes > 0 && (double)point->time_ms <= start_ms + (part + 1) * part_ms + 1) {
                levels[part] = (double)point->resident_bytes - touched;
                heaps[part] = touched;
                times[part] = (double)point->time_ms;
            }
        }
    }
    double grown = levels[PARTS - 1] - levels[0], span_ms = times[PARTS - 1] - times[0];
    /* ZGC without generations maps the heap three times, and the resident size counts each. */
    double explained = 3 * (heaps[PARTS - 1] - heaps[0]);
    if (times[0] == 0 || grown < fmax(fmax(BYTES_MIN, explained), (double)last->resident_bytes / 20))
        return none;
    double error = 0;
    for (int part = 1; part < PARTS; part++) {
        double step = levels[part] - levels[part - 1];
        if (step < grown / 8)
            return none;
        error = fmax(error, fabs(step / (times[part] - times[part - 1]) - grown / span_ms));
    }
    return (struct leaks_rate){grown / span_ms * LEAKS_HOUR_MS, error * LEAKS_HOUR_MS};
}
