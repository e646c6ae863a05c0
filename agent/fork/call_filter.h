/*
 * A seccomp filter for the forked child. HotSpot needs no signal to report a fatal error: it would write hs_err, run
 * -XX:OnError, and delete the parent's hsperfdata and attach socket. Under the filter all those calls fail.
 */
#ifndef AGENT_FORK_CALL_FILTER_H
#define AGENT_FORK_CALL_FILTER_H

/* From here on the caller can only compute, read files, manage its memory and exit. It stops accidents, not attacks. */
void call_filter_install(void);

#endif
