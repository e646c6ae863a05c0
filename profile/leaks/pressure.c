#include "profile/leaks/pressure.h"

#include <string.h>

enum {
    NOW_MS = 10000,
    LATELY_MS = 60000,        /* one full collection of a large heap can take that long */
    START_MS = 3000,          /* in a JVM's first moments, one pause is a large share */
    STRAINED_PERMILLE = 200,  /* in a tight heap; G1 then marks without a break, outside its pauses */
    THRASHING_PERMILLE = 500, /* in a crowded heap */
    STALLED_PERMILLE = 800,   /* in any */
};

/* Shares of the heap. A generational one can fail with its survivor spaces and much of its eden empty. */
static const double crowded = 0.7;
static const double tight = 0.85;
/* Shenandoah keeps 5% in reserve, and thrashes at 94%. */
static const double full = 0.93;
/* An array that doubles needs three times its size. */
static const double too_full_to_copy = 1.0 / 3;

static bool error_was_of_the_heap(const struct jvm_info *facts)
{
    return strstr(facts->out_of_memory_message, "heap space") || strstr(facts->out_of_memory_message, "GC overhead");
}

/* What a concurrent collector leaves includes all that was allocated meanwhile, so the samples must agree. */
static bool is_left_full(const struct jvm_info *facts, double left, double most_live_bytes)
{
    return left >= full && facts->old_collections > 0 && facts->collection_ms - facts->old_collection_ms < NOW_MS &&
           (facts->attached || most_live_bytes >= 0.8 * (double)facts->heap_max_bytes);
}

struct pressure pressure_of(const struct jvm_info *facts, double most_live_bytes)
{
    struct pressure pressure = {PRESSURE_NONE, false};
    if (facts->peak || facts->heap_max_bytes == 0)
        return pressure;
    double left = (double)facts->heap_after_collection_bytes / (double)facts->heap_max_bytes;
    int64_t paused = facts->time_ms - facts->start_ms >= START_MS ? facts->gc_pause_permille : 0;
    if (is_left_full(facts, left, most_live_bytes) || (left >= tight && paused >= STRAINED_PERMILLE))
        pressure = (struct pressure){PRESSURE_FULL, true};
    if (paused >= (left >= crowded ? THRASHING_PERMILLE : STALLED_PERMILLE))
        pressure = (struct pressure){PRESSURE_THRASHING, left >= crowded};
    int64_t since_ms = facts->time_ms - facts->out_of_memory_ms;
    if (facts->out_of_memory_errors > 0 && since_ms < LATELY_MS) {
        pressure.state = PRESSURE_OUT_OF_MEMORY;
        pressure.heap_is_full |=
            error_was_of_the_heap(facts) && left >= (since_ms < NOW_MS ? too_full_to_copy : crowded);
    }
    return pressure;
}

const char *pressure_name(enum pressure_state state)
{
    static const char *const names[] = {NULL, "heap_full", "thrashing", "out_of_memory"};
    return names[state];
}
