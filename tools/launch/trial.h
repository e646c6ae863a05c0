/*
 * Samples a borrowed JVM for the length of one command. Afterwards sampling is off again and the interval is as it
 * was, even if we are killed: a visiting agent sees to that itself, and for any other a process of ours stays behind.
 */
#ifndef TOOLS_LAUNCH_TRIAL_H
#define TOOLS_LAUNCH_TRIAL_H

#include "tools/launch/borrow.h"

/* Starts zeroed. */
struct trial {
    pid_t restorer; /* acts once `lifeline` is closed */
    int lifeline;
};

/*
 * `facts` are those of the JVM, in which sampling is off. Returns an exit status. After a failure, `*refusal` is a new
 * string with the reason, or NULL if that has been said. Call trial_end either way.
 */
int trial_begin(struct trial *trial, const struct borrowed *borrowed, const struct jvm_info *facts, char **refusal);

/* The same for native memory, in a JVM that is sampled. End this trial before the other. */
int trial_begin_native(struct trial *trial, const struct borrowed *borrowed, const struct jvm_info *facts,
                       char **refusal);

/* Returns once the JVM is as it was, unless that waits for borrow_end. */
void trial_end(struct trial *trial);

#endif
