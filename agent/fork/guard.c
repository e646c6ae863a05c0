#include "agent/fork/guard.h"

#include "agent/base/clock.h"
#include "agent/fork/huge_pages.h"
#include "agent/fork/proc_file.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STACK_BYTES = 256 * 1024,
    TIGHT_TICK_MS = 1,
    AMPLE_TICK_MS = 10,
    ASLEEP_MAX_MS = 200, /* the child waits for nothing, so asleep it is on a lock that no thread will release */
    STOPPED_MAX_MS = 10 * 1000,
};

#define TRY_AGAIN "; the JVM is unharmed, so try again"

static enum guard_verdict because(struct guard *guard, enum guard_verdict verdict, const char *why)
{
    snprintf(guard->why, sizeof guard->why, "%s", why);
    return verdict;
}

static enum guard_verdict judge_refusal(struct guard *guard, const char *what, int error)
{
    const char *cause = error == EAGAIN   ? "the limit on processes is reached (pids.max or ulimit -u)"
                        : error == ENOMEM ? "the kernel would not commit the memory"
                                          : "a sandbox forbids it";
    snprintf(guard->why, sizeof guard->why, "the JVM can't %s, since %s", what, cause);
    return GUARD_NO_FORK;
}

/* What the child left, once it has ended by itself. */
static enum guard_verdict judge_end(struct guard *guard, int status)
{
    struct result *result = guard->setup.result;
    result->error[sizeof result->error - 1] = '\0';
    if (result->state == RESULT_DONE && result_is_sound(result))
        return GUARD_DONE;
    if (result->state == RESULT_FAILED)
        return because(guard, GUARD_FAILED, result->error);
    if (result->state == RESULT_NO_COPY)
        return because(guard, GUARD_NO_FORK, "the heap is marked to be left out of a fork");
    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (signal == SIGBUS && guard->setup.heap.hugetlb)
        return because(guard, GUARD_NO_FORK, "the kernel's pool of large pages ran out during the fork");
    if (signal == SIGSYS)
        return because(guard, GUARD_NO_FORK, "a sandbox ended the forked copy");
    if (signal == 0)
        return because(guard, GUARD_FAILED, "the forked copy of the JVM ended without an answer" TRY_AGAIN);
    snprintf(guard->why, sizeof guard->why, "the forked copy of the JVM was killed by signal %d" TRY_AGAIN, signal);
    return GUARD_FAILED;
}

struct watch {
    char folder[32];
    struct headroom_trend trend;
    uint64_t start_ms, last_ms, asleep_ms, stopped_ms;
    uint64_t inherited_bytes; /* of the child's memory, at the first look */
};

static uint64_t child_bytes(struct watch *watch)
{
    uint64_t resident = 0;
    proc_file_values(watch->folder, "status", (const char *const[]){"RssAnon"}, 1, &resident);
    if (watch->inherited_bytes == 0)
        watch->inherited_bytes = resident;
    return resident > watch->inherited_bytes ? resident - watch->inherited_bytes : 0;
}

/* WATCHING if the child may live on. */
static enum guard_verdict look(struct guard *guard, struct watch *watch)
{
    const struct guard_setup *setup = &guard->setup;
    struct proc_file_stat stat = proc_file_stat(watch->folder);
    bool visible = stat.parent == (uint64_t)getpid(); /* else /proc is another namespace's */
    struct headroom_look room = {.reading = headroom_read(setup->headroom)};
    room.child_bytes = visible ? child_bytes(watch) : 0;
    room.time_us = clock_ns(CLOCK_MONOTONIC) / 1000;
    uint64_t now_ms = room.time_us / 1000;
    if (!headroom_allows_child(setup->headroom, &watch->trend, room, guard->why))
        return GUARD_NO_FORK;
    const char *reason = setup->stop.reason(setup->stop.context);
    if (reason)
        return because(guard, GUARD_FAILED, reason);

    /* If this thread was held up, the child need not have been as it is now for all that time. */
    uint64_t span_ms = now_ms - watch->last_ms < 2 * AMPLE_TICK_MS ? now_ms - watch->last_ms : 2 * AMPLE_TICK_MS;
    watch->last_ms = now_ms;
    watch->asleep_ms += visible && stat.state == 'S' ? span_ms : 0;
    watch->stopped_ms += visible && stat.state == 'T' ? span_ms : 0;
    if (watch->asleep_ms > ASLEEP_MAX_MS)
        return because(guard, GUARD_STUCK,
                       "each forked copy of the JVM hung on a lock that another thread held at the fork" TRY_AGAIN);
    if (watch->stopped_ms > STOPPED_MAX_MS)
        return because(guard, GUARD_FAILED, "the forked copy of the JVM was stopped by a signal" TRY_AGAIN);
    if (now_ms - watch->start_ms <= setup->deadline_ms)
        return GUARD_WATCHING;
    snprintf(guard->why, sizeof guard->why,
             "the forked copy of the JVM did not finish in %" PRIu64
             " s. It runs at low priority, so try again when there is CPU to spare",
             setup->deadline_ms / 1000);
    return GUARD_FAILED;
}

/* Only this thread reaps the child, so its pid can't have passed to another process when it is killed. */
static enum guard_verdict watch_child(struct guard *guard)
{
    pid_t child = guard->child;
    struct watch watch = {.start_ms = clock_ns(CLOCK_MONOTONIC) / NS_PER_MS};
    watch.last_ms = watch.start_ms;
    snprintf(watch.folder, sizeof watch.folder, "/proc/%d", (int)child);
    int tick_ms = headroom_is_ample(guard->setup.headroom) ? AMPLE_TICK_MS : TIGHT_TICK_MS;
    int status = 0;
    while (waitpid(child, &status, __WALL | WNOHANG) == 0) {
        enum guard_verdict verdict = look(guard, &watch);
        if (verdict != GUARD_WATCHING) {
            kill(child, SIGKILL);
            setpriority(PRIO_PROCESS, (id_t)child, getpriority(PRIO_PROCESS, 0)); /* if allowed, it dies sooner */
            waitpid(child, &status, __WALL);
            bool too_late = verdict == GUARD_NO_FORK && guard->setup.result->state == RESULT_DONE;
            return too_late ? judge_end(guard, status) : verdict;
        }
        poll(NULL, 0, tick_ms);
    }
    return judge_end(guard, status);
}

static void *run(void *argument)
{
    struct guard *guard = argument;
    const struct guard_setup *setup = &guard->setup;
    pthread_setname_np(pthread_self(), "heapsample-wait");
    while (sem_wait(&guard->forked) != 0)
        continue;
    enum guard_verdict verdict = guard->child > 0   ? watch_child(guard)
                                 : guard->child < 0 ? judge_refusal(guard, "fork", guard->fork_error)
                                                    : judge_end(guard, 0);
    /* In a full heap the sweeper waits for one collection after another, and the JVM may not live that long. */
    if (verdict == GUARD_DONE && guard->pause_counted)
        result_send(setup->result, setup->ledger, setup->connection);
    guard->verdict = verdict;
    wakeup_send(&setup->sweeper);
    if (guard->child > 0)
        huge_pages_mend(setup->heap.low, setup->heap.high, setup->huge_pages, &guard->hurry);
    return NULL;
}

static int start_thread(struct guard *guard)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    /* The new thread inherits the mask, and so takes none of the program's signals. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&guard->thread, &attributes, run, guard);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return error;
}

bool guard_start(struct guard *guard, struct guard_setup setup)
{
    guard->hurry = true; /* the new thread will mend what this one leaves */
    if (guard->joinable)
        pthread_join(guard->thread, NULL);
    guard->hurry = guard->pause_counted = false;
    guard->setup = setup;
    guard->verdict = GUARD_WATCHING;
    sem_init(&guard->forked, 0, 0);
    int error = start_thread(guard);
    guard->joinable = error == 0;
    if (error)
        guard->verdict = judge_refusal(guard, "start a thread to watch a fork", error);
    return error == 0;
}

void guard_take_child(struct guard *guard, pid_t child, int error)
{
    guard->child = child;
    guard->fork_error = error;
    sem_post(&guard->forked);
}

void guard_await(const struct guard *guard, int timeout_ms)
{
    for (uint64_t end_ms = clock_ms() + (uint64_t)timeout_ms; guard->verdict == GUARD_WATCHING && clock_ms() < end_ms;)
        poll(NULL, 0, 1);
}

void guard_tidy(struct guard *guard)
{
    if (guard->joinable && guard->verdict != GUARD_WATCHING)
        guard->joinable = pthread_tryjoin_np(guard->thread, NULL) != 0;
}
