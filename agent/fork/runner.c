#include "agent/fork/runner.h"

#include "agent/base/hotspot.h"
#include "agent/fork/heap_full.h"
#include "agent/fork/long_pause.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FORKS_MAX = 4,
    DEADLINE_MS = 60 * 1000,
    DEADLINE_BYTES_PER_MS = 10 * 1024, /* a tenth of the walk's speed, which is what its priority may leave it */
    USUAL_NICENESS = 10,
    URGENT_NICENESS = 1,
    CANCEL_WAIT_MS = 1000,
    EXIT_WAIT_MS = 200,
    EXHAUSTED_WAIT_MS = 2000,
    LAST_CENSUS_MS = 5000,
};

#define CANCELLED "the census was cancelled"

enum exhaustion {
    NEVER_EXHAUSTED,
    EXHAUSTION_WAITS,
    EXHAUSTION_SEEN,
};

struct runner {
    struct runner_setup setup;
    struct guard guard;
    atomic_int cancels; /* that have been announced, and that the sweeper has yet to come to */
    atomic_bool cancelled, exiting;
    _Atomic enum exhaustion exhaustion;

    struct heap_full full;
    bool complained;
    struct ledger_totals counted;
    char error[RESULT_ERROR_SIZE];

    /* The census that is under way. */
    struct result *result; /* NULL if there is none */
    _Atomic enum wire_census_cause cause;
    bool gave_way;
    uint64_t connection;
    struct wire_command command;
    uint64_t asked[WIRE_ASKED_MAX];
    struct headroom headroom;
    bool child_due; /* the guard's verdict is yet to be read */
};

struct runner *runner_new(struct runner_setup setup)
{
    struct runner *runner = calloc(1, sizeof *runner);
    if (runner) {
        runner->setup = setup;
        runner->full.percent = setup.percent;
    }
    return runner;
}

void runner_set_percent(struct runner *runner, uint64_t percent)
{
    runner->setup.percent = runner->full.percent = percent;
}

static const char *reason_to_stop(void *context)
{
    const struct runner *runner = context;
    uint64_t connection = 0;
    if (runner->exiting)
        return SHUTDOWN_REFUSAL;
    if (runner->cancelled || runner->cancels > 0)
        return CANCELLED;
    bool connected = ledger_connection(runner->setup.jvm.ledger, &connection) && connection == runner->connection;
    return connected ? NULL : "the daemon has gone";
}

/*
 * Where memory is tight, a child that ends soon, and dies soon when it is killed, harms less than one that yields. And
 * in a full heap the collector takes every core, so the JVM would die first.
 */
static bool is_urgent(const struct runner *runner)
{
    const struct gc_watch_news *news = runner->setup.jvm.news;
    return runner->cause == WIRE_CENSUS_HEAP_FULL || news->heap.used > news->heap.max / 10 * 9 ||
           !headroom_is_ample(&runner->headroom);
}

/* Returns NULL if the guard has the child now. Else why there is none, which may be written in `why`. */
static const char *try_to_fork(struct runner *runner, const struct walk_job *job, char why[HEADROOM_TEXT_SIZE])
{
    uint64_t used = job->jvm->news->heap.used;
    uintptr_t low = 0, high = 0;
    layout_bounds(job->layout, &low, &high);
    struct mappings_heap heap = mappings_heap("", low, high);
    if (heap.mapped == 0)
        return "the JVM can't read /proc, which tells whether a fork is safe";
    if (heap.shared)
        return "a fork gives no copy of a heap in shared memory, as under ZGC or -XX:AllocateHeapAt";
    if (!headroom_allows_fork(&runner->headroom, used, heap.hugetlb, why))
        return why;
    if (!guard_start(&runner->guard, (struct guard_setup){.result = job->result,
                                                          .headroom = &runner->headroom,
                                                          .stop = job->stop,
                                                          .deadline_ms = DEADLINE_MS + used / DEADLINE_BYTES_PER_MS,
                                                          .heap = heap,
                                                          .huge_pages = hotspot_is_on("UseTransparentHugePages"),
                                                          .ledger = job->jvm->ledger,
                                                          .connection = runner->connection,
                                                          .sweeper = runner->setup.sweeper}))
        return runner->guard.why;
    runner->child_due = true;
    walk_in_child(job, &runner->guard, is_urgent(runner) ? URGENT_NICENESS : USUAL_NICENESS);
    return NULL;
}

/* The JVM's own count, which knows of a container's quota. 0 if it does not tell. */
static uint64_t count_processors(void)
{
    jint (*count)(void) = NULL;
    void *symbol = hotspot_symbol("JVM_ActiveProcessorCount");
    memcpy((void *)&count, (const void *)&symbol, sizeof symbol);
    return count ? (uint64_t)count() : 0;
}

static void pause_once(struct runner *runner, const struct walk_job *job, const char *why_no_fork)
{
    char why[HEADROOM_TEXT_SIZE];
    headroom_open(&runner->headroom, "");
    runner->headroom.processors = count_processors();
    if (!why_no_fork)
        why_no_fork = try_to_fork(runner, job, why);
    if (why_no_fork && runner->cause != WIRE_CENSUS_ASKED)
        result_fail(job->result, why_no_fork);
    else if (why_no_fork)
        long_pause_take(
            job, (struct long_pause){why_no_fork, runner->command.max_pause_ms, runner->counted, &runner->headroom});
}

/* Afterwards either a child is due, or the result is DONE or FAILED. */
static void attempt(struct runner *runner, JNIEnv *jni, const char *why_no_fork)
{
    const struct walk_jvm *jvm = &runner->setup.jvm;
    struct shutdown *shutdown = runner->setup.shutdown;
    struct walk_job job = {
        jvm, jni, NULL, runner->result, runner->asked, runner->command.count, {reason_to_stop, runner}};
    result_restart(job.result);
    char error[LAYOUT_ERROR_SIZE];
    const char *problem = reason_to_stop(runner);
    if (!problem && !(job.layout = layout_prepare(&jvm->host, jni, error)))
        problem = error;
    shutdown->pausing = true;
    if (problem || shutdown->begun)
        result_fail(job.result, problem ? problem : SHUTDOWN_REFUSAL);
    else
        pause_once(runner, &job, why_no_fork);
    shutdown->pausing = false;
    layout_release(job.layout, jni);
}

static const char *start(struct runner *runner, JNIEnv *jni, uint64_t connection, const struct wire_command *command,
                         enum wire_census_cause cause)
{
    runner->result = result_new();
    if (!runner->result)
        return "the kernel refused the memory for the census's result";
    runner->result->begin = (struct wire_census_begin){.command = command->id, .cause = cause};
    runner->cause = cause;
    runner->cancelled = runner->gave_way = false;
    runner->connection = connection;
    runner->command = *command;
    runner->command.count = command->count < WIRE_ASKED_MAX ? command->count : WIRE_ASKED_MAX;
    if (command->count > 0)
        memcpy(runner->asked, command->numbers, runner->command.count * sizeof *runner->asked);
    attempt(runner, jni, NULL);
    return NULL;
}

const char *runner_start(struct runner *runner, JNIEnv *jni, uint64_t connection, const struct wire_command *command)
{
    if (runner->result)
        return "a census of this JVM is already under way; try again when it has ended";
    return start(runner, jni, connection, command, WIRE_CENSUS_ASKED);
}

bool runner_start_confirming(struct runner *runner, JNIEnv *jni, uint64_t connection)
{
    return !runner->result && !start(runner, jni, connection, &(struct wire_command){0}, WIRE_CENSUS_CONFIRM);
}

void runner_give_way(struct runner *runner)
{
    if (!runner->result || runner->cause != WIRE_CENSUS_CONFIRM)
        return;
    runner->cancelled = runner->gave_way = true;
    guard_await(&runner->guard, CANCEL_WAIT_MS);
}

bool runner_is_busy(const struct runner *runner)
{
    return runner->result;
}

static void read_verdict(struct runner *runner, JNIEnv *jni)
{
    const struct guard *guard = &runner->guard;
    runner->child_due = false;
    if (guard->verdict == GUARD_STUCK && runner->result->pauses.count < FORKS_MAX) {
        attempt(runner, jni, NULL);
    } else if (guard->verdict == GUARD_NO_FORK) {
        attempt(runner, jni, guard->why);
    } else if (guard->verdict != GUARD_DONE) {
        result_restart(runner->result);
        result_fail(runner->result, guard->why);
    }
}

static void end_for_full_heap(struct runner *runner, const char *error, uint64_t reachable)
{
    uint64_t now_ms = host_time_ms(&runner->setup.jvm.host);
    if (!error) {
        heap_full_taken(&runner->full, now_ms, reachable);
        return;
    }
    heap_full_failed(&runner->full, now_ms);
    /* Nobody waits for a reply, and the operator counts on the option. */
    if (!runner->complained && !runner->setup.shutdown->begun)
        fprintf(stderr, "heapsample: the heap is filling up, but the option 'census' could not take one: %s\n", error);
    runner->complained = true;
}

static void start_if_full(struct runner *runner, JNIEnv *jni)
{
    const struct walk_jvm *jvm = &runner->setup.jvm;
    const struct gc_watch_news *news = jvm->news;
    bool exhausted = runner->exhaustion == EXHAUSTION_WAITS;
    if (exhausted && runner->result && runner->cause == WIRE_CENSUS_CONFIRM) {
        runner_give_way(runner);
        return;
    }
    /* A marking ends with the young generation as full as it happens to be. */
    uint64_t used =
        exhausted || news->heap.used < news->heap_after_collection ? news->heap.used : news->heap_after_collection;
    struct heap_full_look look = {host_time_ms(&jvm->host), news->examined.old.collections, used, news->heap.max,
                                  exhausted};
    uint64_t connection = 0;
    if (!runner->result && ledger_connection(jvm->ledger, &connection) && heap_full_is_due(&runner->full, look)) {
        const char *error = start(runner, jni, connection, &(struct wire_command){0}, WIRE_CENSUS_HEAP_FULL);
        if (error)
            end_for_full_heap(runner, error, 0);
    }
    if (exhausted)
        runner->exhaustion = EXHAUSTION_SEEN;
}

bool runner_follow(struct runner *runner, JNIEnv *jni, struct runner_end *end)
{
    guard_tidy(&runner->guard);
    start_if_full(runner, jni);
    while (runner->child_due && runner->guard.verdict != GUARD_WATCHING)
        read_verdict(runner, jni);
    struct result *result = runner->result;
    if (!result || runner->child_due)
        return false;
    const char *error = result->state == RESULT_FAILED ? result->error : NULL;
    if (!error && !result->end_sent && !(error = reason_to_stop(runner)) &&
        !result_send(result, runner->setup.jvm.ledger, runner->connection))
        return false;
    snprintf(runner->error, sizeof runner->error, "%s", error ? error : "");
    *end = (struct runner_end){runner->cause,
                               runner->connection,
                               runner->command.id,
                               error ? runner->error : NULL,
                               error ? (struct fates){0} : fates_of(result),
                               !error && result->end.forked ? result->pauses.longest_us : 0,
                               runner->gave_way};
    if (!error)
        runner->counted = (struct ledger_totals){(double)result->end.objects, (double)result->end.bytes};
    if (runner->cause == WIRE_CENSUS_HEAP_FULL)
        end_for_full_heap(runner, error, result->end.bytes);
    result_free(result);
    runner->result = NULL;
    return true;
}

void runner_announce_cancel(struct runner *runner)
{
    runner->cancels++;
}

void runner_cancel(struct runner *runner)
{
    runner->cancelled = true;
    runner->cancels--;
    guard_await(&runner->guard, CANCEL_WAIT_MS); /* so that the next census is not refused */
}

void runner_heap_exhausted(struct runner *runner)
{
    if (runner->setup.percent == 0 ||
        !atomic_compare_exchange_strong(&runner->exhaustion, &(enum exhaustion){NEVER_EXHAUSTED}, EXHAUSTION_WAITS))
        return;
    wakeup_send(&runner->setup.sweeper);
    for (uint64_t end_ms = clock_ms() + EXHAUSTED_WAIT_MS;
         runner->exhaustion == EXHAUSTION_WAITS && clock_ms() < end_ms;)
        poll(NULL, 0, 1);
}

void runner_finish(struct runner *runner)
{
    if (runner->cause == WIRE_CENSUS_HEAP_FULL && runner->exhaustion != NEVER_EXHAUSTED)
        guard_await(&runner->guard, LAST_CENSUS_MS);
    runner->exiting = true;
    guard_await(&runner->guard, EXIT_WAIT_MS); /* an orphan stays a zombie where the first process reaps none */
}
