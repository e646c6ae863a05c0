#include "agent/oversampling.h"

enum {
    FIRST_EXACT_JDK = 25,
    /* The worst site of tests/workloads/Mix.java is off by 3% at this interval, and by 51% at 512 KiB. */
    SMALL_INTERVAL = 32 * 1024,
    /* Up to this size an object that does not fit gets a new buffer, and does not go outside. */
    SMALL_OBJECT_MAX = 4 * 1024 + 64,
    SHORT_THREAD_MAX = 16 * 1024 * 1024,
    HOLD_MIN_MS = 1000,
    HOLD_MAX_MS = 10 * 60 * 1000,
};

void oversampling_init(struct oversampling *policy, int jdk, uint64_t now_ms)
{
    /* The first large objects must not be missed, so the start is oversampled. */
    *policy = (struct oversampling){
        .jdk = jdk, .until_ms = now_ms + (jdk < FIRST_EXACT_JDK ? HOLD_MIN_MS : 0), .hold_ms = HOLD_MIN_MS};
}

static bool note_cause(struct oversampling *policy)
{
    /* Reading first keeps the cache line shared. */
    return !atomic_load_explicit(&policy->cause_seen, memory_order_relaxed) &&
           !atomic_exchange(&policy->cause_seen, true);
}

bool oversampling_note_object(struct oversampling *policy, uint64_t size)
{
    return size > SMALL_OBJECT_MAX && policy->jdk < FIRST_EXACT_JDK && note_cause(policy);
}

bool oversampling_note_thread_end(struct oversampling *policy, uint64_t allocated_bytes)
{
    return allocated_bytes < SHORT_THREAD_MAX && note_cause(policy);
}

/*
 * A cause that is met with the large interval is weighed wrongly. Each such miss doubles the time that the next cause
 * holds the small one, so that causes which come rarely but steadily are missed only a few times.
 */
static uint64_t hold_after_miss(const struct oversampling *policy, uint64_t now_ms)
{
    if (now_ms - policy->until_ms > HOLD_MAX_MS)
        return HOLD_MIN_MS;
    return 2 * policy->hold_ms < HOLD_MAX_MS ? 2 * policy->hold_ms : HOLD_MAX_MS;
}

uint64_t oversampling_update(struct oversampling *policy, uint64_t interval, uint64_t now_ms)
{
    if (atomic_load(&policy->cause_seen) && atomic_exchange(&policy->cause_seen, false)) {
        if (now_ms >= policy->until_ms)
            policy->hold_ms = hold_after_miss(policy, now_ms);
        policy->until_ms = now_ms + policy->hold_ms;
    }
    return now_ms < policy->until_ms && interval > SMALL_INTERVAL ? SMALL_INTERVAL : interval;
}
