/*
 * The agent's thread inside the JVM. After collections it finds the samples that died. It also carries out the
 * daemon's commands, reports the status, and does the housekeeping that allocating threads must be spared.
 */
#ifndef AGENT_SWEEPER_SWEEPER_H
#define AGENT_SWEEPER_SWEEPER_H

#include "agent/agent.h"
#include "wire/records.h"

/* NULL when memory is short. */
struct sweeper *sweeper_new(struct agent *agent);

bool sweeper_start(struct sweeper *sweeper, JNIEnv *jni);

/* Queues a command, or refuses it at once. Never waits for the JVM. */
void sweeper_submit(struct sweeper *sweeper, uint64_t connection, const struct wire_command *command);

/*
 * Stops the thread. Makes a last sweep on the caller's, and the walk of the option `settle`, unless the JVM is being
 * paused or `timeout_ms` runs out.
 */
void sweeper_finish(struct sweeper *sweeper, JNIEnv *jni, int timeout_ms);

#endif
