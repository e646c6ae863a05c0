#include "agent/fork/walk.h"

#include "agent/census/census.h"
#include "agent/fork/child.h"
#include "agent/jvm/escape_barrier.h"

#include <errno.h>
#include <unistd.h>

enum {
    CHECK_EVERY = 512, /* reports */
    HEADROOM_EVERY_MS = 5,
};

struct walk {
    const struct walk_job *job;
    struct ledger_samples samples; /* only this thread removes any, so they can be read with no lock */
    uint64_t start_ns, reports;

    struct guard *guard; /* NULL for a walk inside the JVM */
    int niceness;
    bool fork_tried, in_child;

    struct walk_limit limit;
    uint64_t headroom_ns;
};

static bool fail(const struct walk *walk, const char *error)
{
    result_fail(walk->job->result, error);
    return false;
}

static bool is_wanted(const struct walk *walk)
{
    const struct guard_stop *stop = &walk->job->stop;
    const char *reason = stop->reason ? stop->reason(stop->context) : NULL;
    return !reason || fail(walk, reason);
}

/* In a child, all this is its guard's job. */
static bool go_on(void *context)
{
    struct walk *walk = context;
    if (walk->in_child)
        return true;
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    if (now_ns - walk->start_ns > walk->limit.ms * NS_PER_MS)
        return fail(walk, walk->limit.message);
    if (now_ns - walk->headroom_ns > HEADROOM_EVERY_MS * NS_PER_MS) {
        char why[HEADROOM_TEXT_SIZE];
        walk->headroom_ns = now_ns;
        if (!headroom_allows_more(walk->limit.headroom, why))
            return fail(walk, why);
    }
    return is_wanted(walk);
}

static bool emit(void *context, const struct wire_record *record)
{
    const struct walk *walk = context;
    return result_add(walk->job->result, record) || fail(walk, "the census is larger than the agent's limit of 16 MiB");
}

static bool list_samples(const struct walk *walk, struct pool *list)
{
    const struct walk_job *job = walk->job;
    for (size_t i = 0, asked = 0; i < walk->samples.count; i++) {
        const struct tracked *tracked = &walk->samples.items[i];
        uintptr_t object = 0;
        if (!tracker_address(job->jvm->tracker, tracked->object, &object) &&
            !layout_object(job->layout, tracked->object, &object))
            continue;
        while (asked < job->asked_count && job->asked[asked] < tracked->number)
            asked++;
        struct census_sample *sample = pool_add(list, 1, sizeof *sample);
        if (!sample)
            return false;
        bool is_asked = asked < job->asked_count && job->asked[asked] == tracked->number;
        *sample = (struct census_sample){tracked->number, object, is_asked};
    }
    return true;
}

static void meet_buffer(void *context, uintptr_t address)
{
    const struct walk *walk = context;
    blocks_mark(&walk->job->result->buffers, address);
}

static void take_census(struct walk *walk)
{
    const struct walk_job *job = walk->job;
    struct result *result = job->result;
    char error[LAYOUT_ERROR_SIZE];
    const struct heap *heap = layout_open(job->layout, go_on, walk, error);
    if (!heap) {
        fail(walk, error);
        return;
    }
    struct pool samples = {0};
    enum census_outcome outcome = CENSUS_NO_MEMORY;
    if (list_samples(walk, &samples))
        outcome = census_take(&(struct census_job){.heap = heap,
                                                   .heap_used = job->jvm->news->heap.used,
                                                   .samples = samples.items,
                                                   .sample_count = samples.count,
                                                   .one_pass = walk->limit.one_pass,
                                                   .meet_buffer = meet_buffer,
                                                   .go_on = go_on,
                                                   .emit = emit,
                                                   .context = walk},
                              &result->end);
    result->end.walk_bytes += layout_resident(job->layout) + pool_resident(&samples);
    result->end.walk_us = (clock_ns(CLOCK_MONOTONIC) - walk->start_ns) / 1000;
    result->end.forked = walk->in_child;
    pool_release(&samples);
    if (outcome == CENSUS_DONE)
        result->state = RESULT_DONE;
    else if (outcome == CENSUS_NO_MEMORY)
        fail(walk, "the kernel refused the memory for the census's tables");
}

/* Returns whether this is the child. */
static bool split(struct walk *walk)
{
    if (walk->fork_tried || !is_wanted(walk))
        return false;
    walk->fork_tried = true;
    struct mappings_heap heap = walk->guard->setup.heap;
    pid_t child = child_fork(walk->job->result, walk->niceness, &heap);
    if (child != 0) {
        guard_take_child(walk->guard, child, errno);
        return false;
    }
    if (heap.mapped < walk->guard->setup.heap.mapped) { /* MADV_DONTFORK */
        walk->job->result->state = RESULT_NO_COPY;
        _exit(0);
    }
    walk->in_child = true;
    return true;
}

static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag,
                                 jlong referrer_class_tag, jlong size,
                                 jlong *tag,          // NOLINT(readability-non-const-parameter): JVMTI's type
                                 jlong *referrer_tag, // NOLINT(readability-non-const-parameter)
                                 jint length, void *context)
{
    struct walk *walk = context;
    /* The wait for a collection that came first is no part of this pause. */
    if (walk->reports == 0 && gc_watch_pause_end_ns(walk->job->jvm->watch) > walk->start_ns)
        walk->start_ns = gc_watch_pause_end_ns(walk->job->jvm->watch);
    if (walk->guard && !walk->in_child && !split(walk))
        return JVMTI_VISIT_ABORT;
    if (walk->job->result->state != RESULT_NONE || (walk->reports++ % CHECK_EVERY == 0 && !go_on(walk)))
        return JVMTI_VISIT_ABORT;
    jint answer = layout_hear(walk->job->layout, &(struct layout_report){kind, info, size, tag, referrer_tag, length});
    if (answer == JVMTI_VISIT_ABORT) {
        take_census(walk);
        if (walk->in_child)
            _exit(0);
    }
    return answer;
}

/* The time is that of the whole call, since the JVM may hold its threads before the safepoint too. */
static void pause_jvm(struct walk *walk)
{
    const struct walk_jvm *jvm = walk->job->jvm;
    struct result *result = walk->job->result;
    walk->samples = ledger_samples(jvm->ledger);
    result->begin.time_ms = host_time_ms(&jvm->host);
    result->begin.below = walk->samples.below;
    result->samples = walk->samples.count;
    result->begin.heap_used = jvm->news->heap.used;
    result->begin.heap_max = jvm->news->heap.max;
    walk->start_ns = clock_ns(CLOCK_MONOTONIC);
    escape_barrier_follow(&jvm->host, walk->job->jni, &jvm->news->heap, on_reference, walk);
    uint64_t pause_us = (clock_ns(CLOCK_MONOTONIC) - walk->start_ns) / 1000;
    result->pauses.count++;
    result->pauses.total_us += pause_us;
    if (pause_us > result->pauses.longest_us)
        result->pauses.longest_us = pause_us;
    if (!walk->fork_tried && result->state == RESULT_NONE)
        fail(walk, "the JVM did not let its heap be walked");
}

void walk_in_child(const struct walk_job *job, struct guard *guard, int niceness)
{
    struct walk walk = {.job = job, .guard = guard, .niceness = niceness};
    pause_jvm(&walk);
    guard->pause_counted = true;
    if (!walk.fork_tried)
        guard_take_child(guard, 0, 0);
}

void walk_in_jvm(const struct walk_job *job, struct walk_limit limit)
{
    pause_jvm(&(struct walk){.job = job, .limit = limit});
}
