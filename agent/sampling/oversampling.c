#include "agent/sampling/oversampling.h"

#include <math.h>

enum {
    FIRST_EXACT_JDK = 25,
    /* No site of the benchmark's mixes is off by over 4% at this interval; at 512 KiB, one is off by 51%. */
    SMALL_INTERVAL = 32 * 1024,
    /* JDK 11 also errs for objects near the interval's size. Of 4 to 512 KiB, this did best on the same mixes. */
    SMALL_INTERVAL_11 = OVERSAMPLING_LARGEST_INTERVAL,
    SMALLEST_INTERVAL = 4 * 1024,
    SMALL_OBJECT_MAX = 4 * 1024 + 64,
    HOLD_MIN_MS = 1000,
    HOLD_MAX_MS = 10 * 60 * 1000,
    SHORT_THREAD_BYTES = 16 * 1024 * 1024,
    SHORT_THREADS_MIN = 3, /* within about RECENT_MS */
    RECENT_MS = 10 * 1000,
    EVENTS_PER_SHORT_THREAD = 32, /* together they cost less than starting the thread does */
};

void oversampling_init(struct oversampling *policy, int jdk, uint64_t now_ms)
{
    /* The first large objects must not be missed, so the start is oversampled. */
    *policy = (struct oversampling){.jdk = jdk,
                                    .small_object_max = jdk < FIRST_EXACT_JDK ? SMALL_OBJECT_MAX : UINT64_MAX,
                                    .until_ms = now_ms + (jdk < FIRST_EXACT_JDK ? HOLD_MIN_MS : 0),
                                    .hold_ms = HOLD_MIN_MS,
                                    .update_ms = now_ms};
}

bool oversampling_note_object(struct oversampling *policy, uint64_t size)
{
    /* Reading first keeps the cache line shared. */
    return size > atomic_load_explicit(&policy->small_object_max, memory_order_relaxed) &&
           !atomic_load_explicit(&policy->large_object_seen, memory_order_relaxed) &&
           !atomic_exchange(&policy->large_object_seen, true);
}

bool oversampling_note_thread_end(struct oversampling *policy, uint64_t allocated_bytes)
{
    return allocated_bytes < SHORT_THREAD_BYTES && atomic_fetch_add(&policy->threads_ended, 1) == 0;
}

/*
 * An object that does not fit gets a new buffer if it is under 1/64 of one, and else goes outside. HotSpot gives each
 * thread 50 buffers for one filling of the young generation, which is about a quarter of the heap.
 */
static uint64_t largest_small_object(struct oversampling_load load)
{
    uint64_t limit = load.heap_bytes / 4 / 50 / 64 / (load.threads > 0 ? load.threads : 1);
    return load.heap_bytes > 0 && limit < SMALL_OBJECT_MAX ? limit : SMALL_OBJECT_MAX;
}

/*
 * A large object that is met with the large interval is weighed wrongly. Each such miss doubles the time that the next
 * one holds the small interval, so that objects which come rarely but steadily are missed only a few times.
 */
static uint64_t hold_after_miss(const struct oversampling *policy, uint64_t now_ms)
{
    if (now_ms - policy->until_ms > HOLD_MAX_MS)
        return HOLD_MIN_MS;
    return 2 * policy->hold_ms < HOLD_MAX_MS ? 2 * policy->hold_ms : HOLD_MAX_MS;
}

static uint64_t interval_for_objects(struct oversampling *policy, struct oversampling_load load)
{
    if (policy->jdk >= FIRST_EXACT_JDK)
        return UINT64_MAX;
    if (policy->small_object_max != largest_small_object(load))
        policy->small_object_max = largest_small_object(load);
    if (policy->large_object_seen) {
        policy->large_object_seen = false;
        if (load.now_ms >= policy->until_ms)
            policy->hold_ms = hold_after_miss(policy, load.now_ms);
        policy->until_ms = load.now_ms + policy->hold_ms;
    }
    if (load.now_ms >= policy->until_ms)
        return UINT64_MAX;
    return policy->jdk <= 11 ? SMALL_INTERVAL_11 : SMALL_INTERVAL;
}

/* The interval is one for all threads, so it is made very small only when the short-lived ones do the allocating. */
static uint64_t interval_for_threads(struct oversampling *policy, struct oversampling_load load)
{
    double fading = exp(-(double)(load.now_ms - policy->update_ms) / RECENT_MS);
    policy->update_ms = load.now_ms;
    policy->recent_threads *= fading;
    if (policy->threads_ended > 0)
        policy->recent_threads += atomic_exchange(&policy->threads_ended, 0);
    policy->recent_bytes = policy->recent_bytes * fading + (double)load.allocated_bytes;
    if (policy->recent_threads < SHORT_THREADS_MIN)
        return UINT64_MAX;
    double wanted = policy->recent_bytes / policy->recent_threads / EVENTS_PER_SHORT_THREAD;
    uint64_t interval = SMALL_INTERVAL;
    while (interval > SMALLEST_INTERVAL && (double)interval > wanted)
        interval /= 2;
    return interval;
}

uint64_t oversampling_update(struct oversampling *policy, uint64_t interval, struct oversampling_load load)
{
    uint64_t for_objects = interval_for_objects(policy, load);
    uint64_t for_threads = interval_for_threads(policy, load);
    uint64_t needed = for_objects < for_threads ? for_objects : for_threads;
    return needed < interval ? needed : interval;
}
