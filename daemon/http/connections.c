#include "daemon/http/connections.h"

#include "daemon/base/health.h"
#include "daemon/base/log.h"
#include "daemon/http/reply.h"
#include "profile/util/memory.h"

#include <event2/bufferevent.h>
#include <event2/event.h>
#include <stdlib.h>
#include <utlist.h>

enum {
    REFUSED_PATIENCE_S = 1,
    REFUSED_MAX = 16, /* of a user's connections that stay open to be told why they are refused */
    INPUT_BYTES_MAX = 64 * 1024,
};

void callers_warn(struct caller *caller, enum caller_fate fate, const char *why)
{
    const char *what = fate == CALLER_REFUSED ? "refused" : "dropped";
    if (caller->all->port)
        health_count(fate == CALLER_REFUSED ? HEALTH_PORT_REFUSED : HEALTH_PORT_DROPPED);
    else
        health_count(fate == CALLER_REFUSED ? HEALTH_CONTROL_REFUSED : HEALTH_CONTROL_DROPPED);
    if (!throttle_allows(&caller->all->lines, caller->access.uid, (uintptr_t)why, 1))
        return;
    if (caller->all->port) {
        char *peer = NULL;
        evhttp_connection_get_peer(caller->connection, &peer, &(uint16_t){0});
        log_line(LOG_LEVEL_WARNING, "%s a connection from %s to the port: %s", what, peer, why);
    } else {
        log_line(LOG_LEVEL_WARNING, "%s a control connection of uid %u: %s", what, caller->access.uid, why);
    }
}

void callers_allow_seconds(struct caller *caller, int seconds)
{
    if (event_add(caller->timer, &(struct timeval){.tv_sec = seconds}) != 0)
        memory_exhausted();
}

static void forget(struct callers *all, struct caller *caller)
{
    DL_DELETE(all->list, caller);
    event_free(caller->timer);
    bufferevent_decref(caller->stream);
    free(caller);
}

static void on_closed(struct evhttp_connection *connection, void *context)
{
    (void)connection;
    struct caller *caller = context;
    forget(caller->all, caller);
}

/* Returns false if the connection is to be closed without a word. */
static bool welcome_user(struct caller *caller)
{
    struct callers *all = caller->all;
    bool known = access_of_peer(bufferevent_getfd(caller->stream), all->conf->group, &caller->access);
    struct usage usage = shares_usage(all->list, caller->access.uid);
    caller->refusal =
        known ? shares_refusal(all->conf, caller->access.uid, usage) : "the kernel does not tell whose it is";
    if (caller->refusal)
        callers_warn(caller, CALLER_REFUSED, caller->refusal);
    return known && (!caller->refusal || usage.refused < REFUSED_MAX);
}

/* A newcomer to a full port takes another's place, so that those who only hold connections lock nobody out. */
static bool welcome_to_port(struct caller *caller)
{
    struct callers *all = caller->all;
    caller->access = (struct access){.uid = (uid_t)-1, .all = true};
    if (shares_usage(all->list, caller->access.uid).connections < shares_port_connections())
        return true;
    struct caller *other = shares_least_needed(all->list);
    if (!other) {
        health_count(HEALTH_PORT_REFUSED);
        if (throttle_allows(&all->lines, caller->access.uid, HEALTH_PORT_REFUSED, 1))
            log_line(LOG_LEVEL_WARNING, "refused a connection to the port: it has too many, and all are in use");
        return false;
    }
    callers_warn(other, CALLER_DROPPED, "the port has too many connections");
    evhttp_connection_free(other->connection);
    return true;
}

/* libevent 2.1 has no hook for a new connection, but makes it the argument of its stream's callbacks. */
static void look_at(struct caller *caller)
{
    struct callers *all = caller->all;
    if (all->port)
        evconnlistener_enable(all->port);
    void *connection = NULL;
    bufferevent_getcb(caller->stream, NULL, NULL, NULL, &connection);
    if (!connection) {
        forget(all, caller);
        return;
    }
    bool stays = all->port ? welcome_to_port(caller) : welcome_user(caller);
    caller->connection = connection;
    evhttp_connection_set_closecb(connection, on_closed, caller);
    callers_allow_seconds(caller, caller->refusal ? REFUSED_PATIENCE_S : CALLERS_REQUEST_PATIENCE_S);
    if (!stays)
        evhttp_connection_free(connection);
}

/* After the shutdown, libevent closes the connection when it next reads or writes. */
static void on_timer(int fd, short what, void *context)
{
    (void)fd, (void)what;
    struct caller *caller = context;
    if (!caller->connection) {
        look_at(caller);
        return;
    }
    bool between_scrapes = caller->all->port && caller->state == CALLER_IDLE;
    if (!caller->refusal && !between_scrapes)
        callers_warn(caller, CALLER_DROPPED, "it was idle or too slow");
    shutdown(bufferevent_getfd(caller->stream), SHUT_RDWR);
}

/* The stream has no socket yet. The timer runs once it has one, and before anything is read. */
static struct bufferevent *on_connection(struct event_base *base, void *context)
{
    struct caller *caller = memory_new(1, sizeof *caller);
    caller->all = context;
    caller->stream = bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE);
    caller->timer = evtimer_new(base, on_timer, caller);
    if (!caller->stream || !caller->timer)
        memory_exhausted();
    bufferevent_incref(caller->stream);
    bufferevent_setwatermark(caller->stream, EV_READ, 0, INPUT_BYTES_MAX);
    event_active(caller->timer, EV_TIMEOUT, 0);
    DL_APPEND(caller->all->list, caller);
    if (caller->all->port) /* one connection for each turn of the loop, so that a flood leaves the agents theirs */
        evconnlistener_disable(caller->all->port);
    return caller->stream;
}

struct callers *callers_new(struct evhttp *http, const struct conf *conf, struct evconnlistener *port)
{
    struct callers *callers = memory_new(1, sizeof *callers);
    callers->conf = conf;
    callers->port = port;
    evhttp_set_bevcb(http, on_connection, callers);
    evhttp_set_timeout(http, CALLERS_ANSWER_PATIENCE_S + CALLERS_WAIT_MAX_S);
    return callers;
}

void callers_free(struct callers *callers)
{
    while (callers->list)
        forget(callers, callers->list);
    free(callers);
}

struct caller *callers_find(struct callers *callers, struct evhttp_request *request)
{
    struct evhttp_connection *connection = evhttp_request_get_connection(request);
    struct caller *caller = NULL;
    if (connection)
        DL_SEARCH_SCALAR(callers->list, caller, connection, connection);
    if (!caller)
        reply_error(request, HTTP_INTERNAL, "the daemon does not know who is asking");
    return caller;
}
