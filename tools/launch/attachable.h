/* Whether a process is a JVM that can take the agent. Attaching starts with a SIGQUIT, which ends most programs. */
#ifndef TOOLS_LAUNCH_ATTACHABLE_H
#define TOOLS_LAUNCH_ATTACHABLE_H

#include "tools/launch/process.h"

#include <limits.h>

#define ATTACHABLE_LOADED "pid %d has the agent already; 'heapsamplectl start' changes its interval and rate"

enum attachable_purpose {
    ATTACHABLE_TO_SAMPLE, /* an agent that is there must be a guest; see wire/visit.h */
    ATTACHABLE_TO_VISIT,
};

struct attachable {
    struct process process;
    bool has_agent, musl;
    char copy[PATH_MAX]; /* the name under which it has loaded a copy from container_load, or "" */
};

/* Sends no signal. Returns an exit status, and has said why unless that is 0. */
int attachable_check(int pid, const char *library, enum attachable_purpose purpose, struct attachable *found);

#endif
