/* Reports the OutOfMemoryErrors that Java code throws, as for direct buffers. JVMTI has no event for those. */
#ifndef AGENT_OUTSIDE_ERROR_WATCH_H
#define AGENT_OUTSIDE_ERROR_WATCH_H

#include "agent/base/host.h"
#include "agent/sampling/capture.h"

void error_watch_open(struct host host, const struct capture *capture, JNIEnv *jni);

#endif
