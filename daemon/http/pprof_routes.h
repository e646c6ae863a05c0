/* The answers in pprof: a JVM's profile, or its change over some seconds. */
#ifndef DAEMON_HTTP_PPROF_ROUTES_H
#define DAEMON_HTTP_PPROF_ROUTES_H

#include "daemon/http/request.h"

request_fn pprof_routes_heap, pprof_routes_allocations;

#endif
