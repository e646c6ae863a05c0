/* Has a JVM load the agent, through the program jattach. */
#ifndef TOOLS_LAUNCH_JATTACH_H
#define TOOLS_LAUNCH_JATTACH_H

/* Signals `pid`, so attachable_check comes first. Returns an exit status, and has said why unless that is 0. */
int jattach_load(int pid, const char *library, const char *agent_options);

#endif
