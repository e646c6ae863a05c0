#include "daemon/http/connections.h"

#include "daemon/base/health.h"
#include "daemon/base/log.h"
#include "daemon/http/reply.h"
#include "profile/util/memory.h"
#include "wire/max_pause.h"

#include <event2/bufferevent.h>
#include <event2/event.h>
#include <stdlib.h>
#include <utlist.h>

enum {
    REFUSED_PATIENCE_S = 1,
    INPUT_BYTES_MAX = 64 * 1024,
};

void connections_warn(struct connection *connection, enum connection_fate fate, const char *why)
{
    const char *what = fate == CONNECTION_REFUSED ? "refused" : "dropped";
    if (connection->all->port)
        health_count(fate == CONNECTION_REFUSED ? HEALTH_PORT_REFUSED : HEALTH_PORT_DROPPED);
    else
        health_count(fate == CONNECTION_REFUSED ? HEALTH_CONTROL_REFUSED : HEALTH_CONTROL_DROPPED);
    if (!throttle_allows(&connection->all->lines, connection->access.uid, (uintptr_t)why, 1))
        return;
    if (connection->all->port) {
        char *peer = NULL;
        evhttp_connection_get_peer(connection->http, &peer, &(uint16_t){0});
        log_line(LOG_LEVEL_WARNING, "%s a connection from %s to the port: %s", what, peer, why);
    } else {
        log_line(LOG_LEVEL_WARNING, "%s a control connection of uid %u: %s", what, connection->access.uid, why);
    }
}

void connections_allow_seconds(struct connection *connection, int seconds)
{
    if (event_add(connection->timer, &(struct timeval){.tv_sec = seconds}) != 0)
        memory_exhausted();
}

static void forget(struct connections *all, struct connection *connection)
{
    DL_DELETE(all->list, connection);
    event_free(connection->timer);
    bufferevent_decref(connection->stream);
    free(connection);
}

static void on_closed(struct evhttp_connection *http, void *context)
{
    (void)http;
    struct connection *connection = context;
    forget(connection->all, connection);
}

struct quotas_usage connections_usage(const struct connections *all, uid_t uid)
{
    struct quotas_usage usage = {0};
    for (const struct connection *connection = all->list; connection; connection = connection->next) {
        usage.everybody += connection->http && !connection->refusal && connection->access.uid != 0;
        if (!connection->http || connection->access.uid != uid)
            continue;
        usage.connections += !connection->refusal;
        usage.refused += connection->refusal != NULL;
        usage.exports += connection->state == CONNECTION_EXPORTING;
        usage.waits += connection->state == CONNECTION_WAITING;
        usage.held_bytes += connection->held_bytes;
    }
    return usage;
}

/* Returns false if the connection is to be closed without a word. */
static bool welcome_user(struct connection *connection)
{
    struct connections *all = connection->all;
    bool known = access_of_peer(bufferevent_getfd(connection->stream), all->conf->group, &connection->access);
    struct quotas_usage usage = connections_usage(all, connection->access.uid);
    connection->refusal =
        known ? quotas_refusal(all->conf, connection->access.uid, usage) : "the kernel does not tell whose it is";
    if (connection->refusal)
        connections_warn(connection, CONNECTION_REFUSED, connection->refusal);
    return known && (!connection->refusal || usage.refused < QUOTAS_REFUSED_MAX);
}

/* The oldest that is new, else the oldest that is idle, else NULL. */
static struct connection *least_needed(struct connection *list)
{
    struct connection *idle = NULL;
    for (struct connection *connection = list; connection; connection = connection->next) {
        if (connection->http && connection->state == CONNECTION_NEW)
            return connection;
        if (!idle && connection->state == CONNECTION_IDLE)
            idle = connection;
    }
    return idle;
}

/* A newcomer to a full port takes another's place, so that those who only hold connections lock nobody out. */
static bool welcome_to_port(struct connection *connection)
{
    struct connections *all = connection->all;
    connection->access = (struct access){.uid = (uid_t)-1, .all = true};
    if (connections_usage(all, connection->access.uid).connections < quotas_port_connections())
        return true;
    struct connection *other = least_needed(all->list);
    if (!other) {
        health_count(HEALTH_PORT_REFUSED);
        if (throttle_allows(&all->lines, connection->access.uid, HEALTH_PORT_REFUSED, 1))
            log_line(LOG_LEVEL_WARNING, "refused a connection to the port: it has too many, and all are in use");
        return false;
    }
    connections_warn(other, CONNECTION_DROPPED, "the port has too many connections");
    evhttp_connection_free(other->http);
    return true;
}

/* libevent 2.1 has no hook for a new connection, but makes it the argument of its stream's callbacks. */
static void look_at(struct connection *connection)
{
    struct connections *all = connection->all;
    if (all->port)
        evconnlistener_enable(all->port);
    void *http = NULL;
    bufferevent_getcb(connection->stream, NULL, NULL, NULL, &http);
    if (!http) {
        forget(all, connection);
        return;
    }
    bool stays = all->port ? welcome_to_port(connection) : welcome_user(connection);
    connection->http = http;
    evhttp_connection_set_closecb(http, on_closed, connection);
    connections_allow_seconds(connection, connection->refusal ? REFUSED_PATIENCE_S : CONNECTIONS_REQUEST_PATIENCE_S);
    if (!stays)
        evhttp_connection_free(http);
}

/* After the shutdown, libevent closes the connection when it next reads or writes. */
static void on_timer(int fd, short what, void *context)
{
    (void)fd, (void)what;
    struct connection *connection = context;
    if (!connection->http) {
        look_at(connection);
        return;
    }
    bool between_scrapes = connection->all->port && connection->state == CONNECTION_IDLE;
    if (!connection->refusal && !between_scrapes)
        connections_warn(connection, CONNECTION_DROPPED, "it was idle or too slow");
    shutdown(bufferevent_getfd(connection->stream), SHUT_RDWR);
}

/* The stream has no socket yet. The timer runs once it has one, and before anything is read. */
static struct bufferevent *on_connection(struct event_base *base, void *context)
{
    struct connection *connection = memory_new(1, sizeof *connection);
    connection->all = context;
    connection->stream = bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE);
    connection->timer = evtimer_new(base, on_timer, connection);
    if (!connection->stream || !connection->timer)
        memory_exhausted();
    bufferevent_incref(connection->stream);
    bufferevent_setwatermark(connection->stream, EV_READ, 0, INPUT_BYTES_MAX);
    event_active(connection->timer, EV_TIMEOUT, 0);
    DL_APPEND(connection->all->list, connection);
    if (connection->all->port) /* one connection for each turn of the loop, so that a flood leaves the agents theirs */
        evconnlistener_disable(connection->all->port);
    return connection->stream;
}

struct connections *connections_new(struct evhttp *http, const struct conf *conf, struct evconnlistener *port)
{
    struct connections *connections = memory_new(1, sizeof *connections);
    connections->conf = conf;
    connections->port = port;
    evhttp_set_bevcb(http, on_connection, connections);
    /* Beyond the longest answer, so that only each connection's own timer counts. */
    evhttp_set_timeout(http, CONNECTIONS_ANSWER_PATIENCE_S + wire_census_seconds(WIRE_PAUSE_MAX_MS));
    return connections;
}

void connections_free(struct connections *connections)
{
    while (connections->list)
        forget(connections, connections->list);
    free(connections);
}

struct connection *connections_find(struct connections *connections, struct evhttp_request *request)
{
    struct evhttp_connection *http = evhttp_request_get_connection(request);
    struct connection *connection = NULL;
    if (http)
        DL_SEARCH_SCALAR(connections->list, connection, http, http);
    if (!connection)
        reply_error(request, HTTP_INTERNAL, "the daemon does not know who is asking");
    return connection;
}
