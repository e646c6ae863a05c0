/* Has a JVM load the agent, through the program jattach. */
#ifndef TOOLS_LAUNCH_JATTACH_H
#define TOOLS_LAUNCH_JATTACH_H

enum {
    JATTACH_LOADED_ALREADY = -5, /* JNI_EEXIST */
};

/*
 * Signals `pid`, so attachable_check comes first. Returns an exit status, and has said why unless that is 0. Then
 * `*answer` is what the agent returned: one of JNI's errors, or of wire/visit.h.
 */
int jattach_load(int pid, const char *library, const char *agent_options, int *answer);

/* The exit status for an answer. Says why unless that is 0. */
int jattach_explain(int pid, int answer);

#endif
