/*
 * Runs one census at a time, from whatever causes it to its last record. It forks where it
 * can, tries again after a child that hung, and otherwise falls back on a long pause, if that was accepted.
 */
#ifndef AGENT_FORK_RUNNER_H
#define AGENT_FORK_RUNNER_H

#include "agent/fork/fates.h"
#include "agent/fork/walk.h"

struct runner_setup {
    struct walk_jvm jvm;
    struct shutdown *shutdown;
    struct wakeup sweeper; /* sent when runner_follow has work */
    uint64_t percent;      /* see heap_full.h */
};

struct runner;

/* NULL when memory is short. Never freed. */
struct runner *runner_new(struct runner_setup setup);

/* For the sweeper. None of these waits for a child to do its walk. */

void runner_set_percent(struct runner *runner, uint64_t percent);

/* NULL if it has started, and runner_follow will tell of its end. Else why it has not. */
const char *runner_start(struct runner *runner, JNIEnv *jni, uint64_t connection, const struct wire_command *command);

/* The same for one that nobody waits for, and that only ever forks. False if it has not started. */
bool runner_start_confirming(struct runner *runner, JNIEnv *jni, uint64_t connection);

/* Stops a census of that kind, if one is under way. Then runner_follow tells of its end, and another can start. */
void runner_give_way(struct runner *runner);

bool runner_is_busy(const struct runner *runner);

struct runner_end {
    enum wire_census_cause cause;
    uint64_t connection, id; /* of the command, if it was asked for */
    const char *error;       /* NULL for success; valid until the next call */
    struct fates fates;
    uint64_t fork_us; /* its pause, if it forked and succeeded; else 0 */
    bool gave_way;
};

/* Takes the next step, if one is due. True when a census has ended, and its records are queued. */
bool runner_follow(struct runner *runner, JNIEnv *jni, struct runner_end *end);

/* Ends the census, if there is one. Call it once for each runner_announce_cancel. */
void runner_cancel(struct runner *runner);

/* For other threads. */

/* Stops a walk at once, though the sweeper may be waiting for a pause. Never blocks. */
void runner_announce_cancel(struct runner *runner);

/* With the option `census`, holds up the first OutOfMemoryError until the fork, so that the stack is still there. */
void runner_heap_exhausted(struct runner *runner);

/* Kills the child at the exit. Only one that the option has started may finish first, if the JVM has run out of heap.
 */
void runner_finish(struct runner *runner);

#endif
