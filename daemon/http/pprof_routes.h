/* The answers in pprof: a JVM's profile, or its change over some seconds. */
#ifndef DAEMON_HTTP_PPROF_ROUTES_H
#define DAEMON_HTTP_PPROF_ROUTES_H

#include "daemon/http/request.h"

call_fn profiles_heap, profiles_allocations;

/* Fails the calls that still wait. */
void profiles_stop(struct control *control);

#endif
