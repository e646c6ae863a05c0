/* The connections to the control socket, or to the port: who made each, and how long it may stay. */
#ifndef DAEMON_HTTP_CONNECTIONS_H
#define DAEMON_HTTP_CONNECTIONS_H

#include "daemon/base/access.h"
#include "daemon/base/throttle.h"
#include "daemon/http/quotas.h"

#include <event2/http.h>
#include <event2/listener.h>

enum {
    CONNECTIONS_REQUEST_PATIENCE_S = 10,
    /* From a request until its answer is read; longer than a forced collection may take. */
    CONNECTIONS_ANSWER_PATIENCE_S = 150,
    CONNECTIONS_WAIT_MAX_S = 600,
};

enum connection_state {
    CONNECTION_NEW, /* none of its requests has been admitted */
    CONNECTION_IDLE,
    CONNECTION_ASKING,
    CONNECTION_EXPORTING, /* its answer needs a child */
    CONNECTION_WAITING,   /* for the second profile of a difference */
};

struct connection {
    struct connection *prev, *next; /* in order of arrival */
    struct connections *all;
    struct bufferevent *stream;
    struct evhttp_connection *http; /* NULL until it has been looked at */
    struct event *timer;
    struct access access;
    const char *refusal; /* static */
    enum connection_state state;
    uint64_t held_bytes; /* an answer that it has not read, or the first profile of a difference */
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

struct quotas_usage connections_usage(const struct connections *all, uid_t uid);

/* The connection is closed after so long, unless this is called again. */
void connections_allow_seconds(struct connection *connection, int seconds);

/* Counts it, and logs it unless that was done lately. `why` is static. */
void connections_warn(struct connection *connection, enum connection_fate fate, const char *why);

#endif
