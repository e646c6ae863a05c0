#include "agent/fork/long_pause.h"

#include "agent/base/hotspot.h"
#include "wire/max_pause.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
    UNSEEN_OBJECT_BYTES = 40,
    TIME_TEXT_SIZE = 32,
    BASE_MS = 20, /* for the roots and the classes */
    /* Nanoseconds for each object, as measured on ten million of them. */
    ONE_PASS_NS = 70,
    WHOLE_NS = 160,
    /* Before JDK 21 the JVM ends even an aborted pass by going through all objects, the dead ones too. */
    CLEANUP_NS = 20,
    CONCURRENT_CLEANUP_NS = 70, /* ZGC and Shenandoah do that by following references */
};

struct estimate {
    double cleanup_ms, one_pass_ms, whole_ms; /* the last two include the first */
};

/* What was counted or sampled is taken as it is, and the rest of the heap as small objects. */
static double count_objects(const struct walk_jvm *jvm, struct ledger_totals counted)
{
    double used = (double)jvm->news->heap.used;
    struct ledger_totals known = counted.bytes > 0 ? counted : ledger_totals(jvm->ledger);
    return known.objects + fmax(0, used - known.bytes) / UNSEEN_OBJECT_BYTES;
}

static struct estimate estimate_pause(const struct walk_jvm *jvm, double objects)
{
    bool concurrent = hotspot_is_on("UseZGC") || hotspot_is_on("UseShenandoahGC");
    double ms_per_ns = objects / NS_PER_MS;
    double cleanup_ms = jvm->host.jdk >= 21 ? 0 : ms_per_ns * (concurrent ? CONCURRENT_CLEANUP_NS : CLEANUP_NS);
    double before_ms = BASE_MS + cleanup_ms;
    return (struct estimate){cleanup_ms, before_ms + ms_per_ns * ONE_PASS_NS, before_ms + ms_per_ns * WHOLE_NS};
}

/* With whole numbers, since the locale in a JVM is not ours. */
static const char *time_text(char text[TIME_TEXT_SIZE], double ms)
{
    uint64_t tenths = (uint64_t)(ms / 100 + 0.5);
    if (ms < 1000)
        snprintf(text, TIME_TEXT_SIZE, "%" PRIu64 " ms", (uint64_t)ms);
    else
        snprintf(text, TIME_TEXT_SIZE, "%" PRIu64 ".%" PRIu64 " s", tenths / 10, tenths % 10);
    return text;
}

/* A limit that leaves room for a wrong estimate. */
static uint64_t seconds_to_suggest(double ms)
{
    return (uint64_t)fmin(ceil(ms * 2 / 1000), WIRE_PAUSE_MAX_MS / 1000.0);
}

void long_pause_take(const struct walk_job *job, struct long_pause pause)
{
    char message[RESULT_ERROR_SIZE], why[HEADROOM_TEXT_SIZE], time[TIME_TEXT_SIZE];
    struct estimate estimate = estimate_pause(job->jvm, count_objects(job->jvm, pause.counted));
    double accepted_ms = (double)pause.accepted_ms;
    if (!headroom_allows_walk(pause.headroom, job->jvm->news->heap.used, why)) {
        snprintf(message, sizeof message, "%s; %s. Give the JVM more memory outside its heap", pause.why_no_fork, why);
        result_fail(job->result, message);
    } else if (estimate.one_pass_ms > accepted_ms) {
        snprintf(message, sizeof message,
                 "%s; a census inside the JVM would pause it for about %s. Accept that with --max-pause %" PRIu64 "s",
                 pause.why_no_fork, time_text(time, estimate.whole_ms), seconds_to_suggest(estimate.whole_ms));
        result_fail(job->result, message);
    } else {
        snprintf(message, sizeof message,
                 "%s; a census inside the JVM was given up at the limit of %s. Allow more with --max-pause %" PRIu64
                 "s",
                 pause.why_no_fork, time_text(time, accepted_ms),
                 seconds_to_suggest(fmax(2 * accepted_ms, estimate.whole_ms)));
        walk_in_jvm(job, (struct walk_limit){.headroom = pause.headroom,
                                             .ms = (uint64_t)fmax(0, accepted_ms * 0.95 - estimate.cleanup_ms),
                                             .message = message,
                                             .one_pass = estimate.whole_ms * 1.5 > accepted_ms});
    }
}
