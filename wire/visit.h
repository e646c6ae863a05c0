/*
 * How heapsamplectl borrows a JVM for which it has no daemon. It starts a private one, and has the JVM load the agent
 * with the options
 *
 *     visit=FOLDER[,the usual options]
 *
 * The agent connects to the daemon in FOLDER at once. When that connection ends, it goes back to its own daemon's
 * address and to the sampling settings that it had.
 *
 * The usual options count only if this is the first load. That makes the agent a guest: it does not sample or follow
 * the collector until it is told to start, and a later load without "visit=" is taken as if it were the first.
 */
#ifndef WIRE_VISIT_H
#define WIRE_VISIT_H

#define WIRE_VISIT_OPTION "visit="

/* An empty file in FOLDER. An agent that stays with its own daemon writes that daemon's folder there. */
#define WIRE_VISIT_HOME_FILE "home"

/* The name of a guest's sending thread, by which /proc tells a guest from an agent that is there to sample. */
#define WIRE_VISIT_GUEST_THREAD "heapsample-idle"

/* What Agent_OnAttach returns, beside JNI's errors, which are negative. */
enum wire_visit_answer {
    WIRE_VISIT_DONE = 0,
    WIRE_VISIT_AT_HOME = 101, /* it is connected to its own daemon, which would take a parting for the JVM's death */
    WIRE_VISIT_BUSY = 102,    /* another visit is under way */
    WIRE_VISIT_UNREACHABLE = 103, /* it could not connect to FOLDER */
};

#endif
