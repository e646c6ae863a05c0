/* The connections to the control socket, or to the port: who made each, and how long it may stay. */
#ifndef DAEMON_HTTP_CONNECTIONS_H
#define DAEMON_HTTP_CONNECTIONS_H

#include "daemon/base/throttle.h"
#include "daemon/http/quotas.h"

#include <event2/http.h>
#include <event2/listener.h>

enum {
    CALLERS_REQUEST_PATIENCE_S = 10,
    CALLERS_ANSWER_PATIENCE_S =
        150, /* from a request until its answer is read; longer than a forced collection may take */
    CALLERS_WAIT_MAX_S = 600,
};

struct callers {
    const struct conf *conf;
    struct evconnlistener *port;
    struct caller *list;
    struct throttle lines;
};

enum caller_fate {
    CALLER_REFUSED,
    CALLER_DROPPED
};

/* Watches each connection that `http` accepts. `port` is its listener if that is the port's, else NULL. */
struct callers *callers_new(struct evhttp *http, const struct conf *conf, struct evconnlistener *port);

/* Free `http` first. */
void callers_free(struct callers *callers);

/* Answers the request when it returns NULL. */
struct caller *callers_find(struct callers *callers, struct evhttp_request *request);

/* The connection is closed after so long, unless this is called again. */
void callers_allow_seconds(struct caller *caller, int seconds);

/* Counts it, and logs it unless that was done lately. `why` is static. */
void callers_warn(struct caller *caller, enum caller_fate fate, const char *why);

#endif
