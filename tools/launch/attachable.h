/* Whether a process is a JVM that can take the agent. Attaching starts with a SIGQUIT, which ends most programs. */
#ifndef TOOLS_LAUNCH_ATTACHABLE_H
#define TOOLS_LAUNCH_ATTACHABLE_H

#define ATTACHABLE_ADVICE "restart it with -agentpath:$(heapsamplectl agent-path)"
#define ATTACHABLE_LOADED "pid %d has the agent already; 'heapsamplectl start' changes its interval and rate"

/* Sends no signal. Returns an exit status, and has said why unless that is 0. */
int attachable_check(int pid);

#endif
