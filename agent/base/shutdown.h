/*
 * Keeps the JVM's exit from waiting for a pause that the agent has asked for. Each side sets its own flag before it
 * reads the other's, so either the pause is not asked for, or the exit knows of it.
 */
#ifndef AGENT_BASE_SHUTDOWN_H
#define AGENT_BASE_SHUTDOWN_H

#include <stdatomic.h>

/* Starts zeroed. */
struct shutdown {
    atomic_bool begun;   /* set by the thread that ends the JVM, and never cleared */
    atomic_bool pausing; /* the sweeper is in a forced collection or the pause of a census */
};

#define SHUTDOWN_REFUSAL "the JVM is shutting down"

#endif
