/*
 * The agent's thread inside the JVM. After collections it finds the samples that died. It also carries out the
 * daemon's commands, reports the status, and does the housekeeping that allocating threads must be spared.
 */
#ifndef AGENT_SWEEPER_SWEEPER_H
#define AGENT_SWEEPER_SWEEPER_H

#include "agent/gc/gc_watch.h"
#include "agent/ledger/sender.h"
#include "agent/sampling/sampler.h"
#include "wire/agent_options.h"

struct sweeper_setup {
    struct host host;
    struct ledger *ledger;
    const struct tracker *tracker;
    struct gc_watch *watch;
    struct sampler *sampler;
    struct thinning *thinning; /* hears of the samples' fates */
    struct shutdown *shutdown;
    struct wakeup wakeup;
    bool settle;             /* walk the heap at the exit */
    uint64_t census_percent; /* see agent/fork/heap_full.h */
    enum agent_options_confirm confirm;
};

struct sweeper;

/* NULL when memory is short. Never freed. */
struct sweeper *sweeper_new(struct sweeper_setup setup);

/* The watch must be open. From here on, its calls for one thread at a time are the sweeper's. */
bool sweeper_start(struct sweeper *sweeper, JNIEnv *jni);

/* Has the status count the CPU time of the sender, which starts later than the sweeper. */
void sweeper_count_sender(struct sweeper *sweeper, const struct sender *sender);

/* The agent's own commands, which are submitted with no connection: sampler_save and sampler_restore. */
#define SWEEPER_NO_CONNECTION UINT64_MAX
enum {
    SWEEPER_SAVE = 1 << 16,
    SWEEPER_RESTORE,
};

/* Between these two the sweeper rests, and what is for its thread alone is the caller's. It goes on with `options`. */
void sweeper_hold(struct sweeper *sweeper);
void sweeper_release(struct sweeper *sweeper, const struct agent_options *options);

/* Queues a command, or refuses it at once. Never waits for the JVM. */
void sweeper_submit(struct sweeper *sweeper, uint64_t connection, const struct wire_command *command);

/* For a thread that has found no room in the Java heap. See runner_heap_exhausted. */
void sweeper_heap_exhausted(struct sweeper *sweeper);

/*
 * Stops the thread, and any census. Makes a last sweep on the caller's, and the walk of the option `settle`, unless the
 * JVM is being paused or `timeout_ms` runs out.
 */
void sweeper_finish(struct sweeper *sweeper, JNIEnv *jni, int timeout_ms);

#endif
