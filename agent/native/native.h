/* Switches the sampling of native memory, and takes each hit of the hooks into the ledger. Hooks have no context. */
#ifndef AGENT_NATIVE_NATIVE_H
#define AGENT_NATIVE_NATIVE_H

#include "agent/base/host.h"
#include "agent/native/blocks.h"
#include "agent/sampling/capture.h"

/* Changes nothing in the process yet. */
void native_open(struct host host, const struct capture *capture, JavaVM *vm);

/* With `thinned`, a caller that is hit very often keeps only a share of its hits. */
void native_tune(uint64_t interval, bool thinned);

/* The rest are for the sweeper, or for a thread that holds it. */

/* Returns NULL, or a sentence on why it can't. */
const char *native_start(JNIEnv *jni);

/* No free is seen after this, so all its samples end. */
void native_stop(JNIEnv *jni);

bool native_is_on(void);

/* Hooks the libraries that were loaded since the last call. */
void native_follow(void);

/* `census_ms` is the time of a census that has just ended, or 0. A direct buffer that it did not reach has ended. */
bool native_has_ended(const struct outsider *sample, uint64_t census_ms, const struct blocks_marks *reached);
void native_let_go(const struct outsider *sample);

#endif
