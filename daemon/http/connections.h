/* The connections to the control socket, or to the port: who made each, and how long it may stay. */
#ifndef DAEMON_HTTP_CONNECTIONS_H
#define DAEMON_HTTP_CONNECTIONS_H

#include "daemon/base/throttle.h"
#include "daemon/http/quotas.h"

#include <event2/http.h>
#include <event2/listener.h>

enum {
    CONNECTIONS_REQUEST_PATIENCE_S = 10,
    CONNECTIONS_ANSWER_PATIENCE_S =
        150, /* from a request until its answer is read; longer than a forced collection may take */
    CONNECTIONS_WAIT_MAX_S = 600,
};

struct connections {
    const struct conf *conf;
    struct evconnlistener *port;
    struct connection *list;
    struct throttle lines;
};

enum connection_fate {
    CONNECTION_REFUSED,
    CONNECTION_DROPPED
};

/* Watches each connection that `http` accepts. `port` is its listener if that is the port's, else NULL. */
struct connections *connections_new(struct evhttp *http, const struct conf *conf, struct evconnlistener *port);

/* Free `http` first. */
void connections_free(struct connections *connections);

/* Answers the request when it returns NULL. */
struct connection *connections_find(struct connections *connections, struct evhttp_request *request);

/* The connection is closed after so long, unless this is called again. */
void connections_allow_seconds(struct connection *connection, int seconds);

/* Counts it, and logs it unless that was done lately. `why` is static. */
void connections_warn(struct connection *connection, enum connection_fate fate, const char *why);

#endif
