/* How many connections, children and bytes each user of the control socket may hold. The port counts as one user. */
#ifndef DAEMON_HTTP_QUOTAS_H
#define DAEMON_HTTP_QUOTAS_H

#include "daemon/base/access.h"
#include "daemon/conf/conf.h"

enum connection_state {
    CONNECTION_NEW, /* none of its requests has been admitted */
    CONNECTION_IDLE,
    CONNECTION_ASKING,
    CONNECTION_EXPORTING, /* its answer needs a child */
    CONNECTION_WAITING,   /* for the second profile of a difference */
    CONNECTION_STATES
};

/* One connection. connections.c owns it. */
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

/* What a user holds. Root's connections are not among `everybody`. */
struct usage {
    uint64_t everybody, connections, refused, held_bytes;
    uint64_t in_state[CONNECTION_STATES];
};

struct usage quotas_usage(const struct connection *list, uid_t uid);

/* Why a user may not have one more connection to the control socket, or NULL. */
const char *quotas_refusal(const struct conf *conf, uid_t uid, struct usage usage);

/* The most connections to the port. They leave most descriptors to the agents. */
uint64_t quotas_port_connections(void);

/* The connection that makes room on a full port: the oldest that is new, else the oldest that is idle, else NULL. */
struct connection *quotas_least_needed(struct connection *list);

#endif
