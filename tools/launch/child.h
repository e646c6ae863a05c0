/* Runs a command as if we were not there: it has our streams and process group, and gets each signal once. */
#ifndef TOOLS_LAUNCH_CHILD_H
#define TOOLS_LAUNCH_CHILD_H

#include <signal.h>
#include <stdbool.h>

/* From now on, signals that would end us wait for child_run, or are lost at exit. Returns the mask from before. */
sigset_t child_hold_signals(void);

/*
 * Runs the command with that mask until it ends. `*status` is as a shell gives it: 128 + n after signal n. If it can't
 * be started, says why, sets 127 (not found) or 126, and returns false.
 */
bool child_run(char **command, const sigset_t *mask, int *status);

#endif
