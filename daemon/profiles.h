/* The answers in pprof: a JVM's profile, or its change over some seconds. */
#ifndef DAEMON_PROFILES_H
#define DAEMON_PROFILES_H

#include "daemon/call.h"

call_fn profiles_heap, profiles_allocations;

/* Fails the calls that still wait. */
void profiles_stop(struct control *control);

#endif
