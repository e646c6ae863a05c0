#include "daemon/callers.h"

#include "daemon/health.h"
#include "daemon/log.h"
#include "daemon/reply.h"
#include "daemon/shares.h"
#include "daemon/throttle.h"
#include "profile/memory.h"

#include <event2/bufferevent.h>
#include <event2/event.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <utlist.h>

enum {
    REQUEST_PATIENCE_S = 10,
    ANSWER_PATIENCE_S = 150, /* from a request until its answer has been read; longer than any wait for an agent */
    PORT_ANSWER_PATIENCE_S = 60,
    REFUSED_PATIENCE_S = 1,
    REFUSED_MAX = 16, /* of a user's connections that stay open to be told why they are refused */
    EXPORTS_MAX = 32,
    WAITS_MAX = 128,
    UNSENT_SHARE = 4, /* a user's unsent snapshots may take max_bytes_per_user divided by this */
    INPUT_BYTES_MAX = 64 * 1024,
};

struct callers {
    const struct conf *conf;
    struct evconnlistener *port;
    struct caller *list;
    struct throttle lines;
};

enum fate {
    REFUSED,
    DROPPED
};

static void warn(struct caller *caller, enum fate fate, const char *why)
{
    const char *what = fate == REFUSED ? "refused" : "dropped";
    if (caller->all->port)
        health_count(fate == REFUSED ? HEALTH_PORT_REFUSED : HEALTH_PORT_DROPPED);
    else
        health_count(fate == REFUSED ? HEALTH_CONTROL_REFUSED : HEALTH_CONTROL_DROPPED);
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

static void allow_seconds(struct caller *caller, int seconds)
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
    caller->refusal = shares_refusal(all->conf, caller->access.uid, usage);
    if (caller->refusal)
        warn(caller, REFUSED, caller->refusal);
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
        return false;
    }
    warn(other, DROPPED, "the port has too many connections");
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
    allow_seconds(caller, caller->refusal ? REFUSED_PATIENCE_S : REQUEST_PATIENCE_S);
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
        warn(caller, DROPPED, "it was idle or too slow");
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
    evhttp_set_timeout(http, ANSWER_PATIENCE_S + CALLERS_WAIT_MAX_S);
    return callers;
}

void callers_free(struct callers *callers)
{
    while (callers->list)
        forget(callers, callers->list);
    free(callers);
}

/* Answers the request when it returns NULL. */
static struct caller *find(struct callers *callers, struct evhttp_request *request)
{
    struct evhttp_connection *connection = evhttp_request_get_connection(request);
    struct caller *caller = NULL;
    if (connection)
        DL_SEARCH_SCALAR(callers->list, caller, connection, connection);
    if (!caller)
        reply_error(request, HTTP_INTERNAL, "the daemon does not know who is asking");
    return caller;
}

static void on_answered(struct evhttp_request *request, void *context)
{
    (void)request;
    struct caller *caller = context;
    caller->state = CALLER_IDLE;
    caller->held_bytes = 0;
    allow_seconds(caller, REQUEST_PATIENCE_S);
}

static int answer_patience_s(const struct callers *callers)
{
    return callers->port ? PORT_ANSWER_PATIENCE_S : ANSWER_PATIENCE_S;
}

/* Answers the request when it returns false. */
static bool check_token(struct caller *caller, struct evhttp_request *request)
{
    const struct conf *conf = caller->all->conf;
    const char *given = evhttp_find_header(evhttp_request_get_input_headers(request), "Authorization");
    if (conf_waives_token(conf) || token_matches(&conf->token, given))
        return true;
    const char *why = given ? "the token is wrong" : "the request has no token";
    warn(caller, REFUSED, why);
    struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
    evhttp_add_header(headers, "WWW-Authenticate", "Bearer realm=\"heapsample\"");
    evhttp_add_header(headers, "WWW-Authenticate", "Basic realm=\"heapsample\"");
    evhttp_add_header(headers, "Connection", "close");
    reply_error(request, REPLY_UNAUTHORIZED, "%s; send 'Authorization: Bearer TOKEN', or use http://x:TOKEN@HOST:PORT",
                why);
    return false;
}

bool callers_admit(struct callers *callers, struct evhttp_request *request, struct access *access)
{
    struct caller *caller = find(callers, request);
    if (!caller || (callers->port && !check_token(caller, request)))
        return false;
    if (caller->refusal) {
        evhttp_add_header(evhttp_request_get_output_headers(request), "Connection", "close");
        reply_error(request, HTTP_SERVUNAVAIL, "%s; try again shortly", caller->refusal);
        return false;
    }
    caller->state = CALLER_ASKING;
    allow_seconds(caller, answer_patience_s(callers));
    evhttp_request_set_on_complete_cb(request, on_answered, caller);
    *access = caller->access;
    return true;
}

static const char *holder(const struct caller *caller)
{
    return caller->all->port ? "the port" : "this user";
}

/* This and `hold` answer the request when they return false. */
static bool enter(struct caller *caller, struct evhttp_request *request, enum caller_state state, unsigned most)
{
    if (shares_usage(caller->all->list, caller->access.uid).in_state[state] >= most) {
        reply_error(request, HTTP_SERVUNAVAIL, "%s already waits for %u %s; try again shortly", holder(caller), most,
                    state == CALLER_WAITING ? "differences" : "snapshots");
        return false;
    }
    caller->state = state;
    return true;
}

static bool hold(struct caller *caller, struct evhttp_request *request, int fd)
{
    const struct callers *all = caller->all;
    caller->held_bytes = 0;
    if (shares_usage(all->list, caller->access.uid).held_bytes > all->conf->max_bytes_per_user / UNSENT_SHARE) {
        reply_error(request, HTTP_SERVUNAVAIL, "%s has left too many snapshots unread; try again shortly",
                    holder(caller));
        return false;
    }
    struct stat file;
    caller->held_bytes = fstat(fd, &file) == 0 ? (uint64_t)file.st_size : 0;
    return true;
}

bool callers_admit_export(struct callers *callers, struct evhttp_request *request)
{
    struct caller *caller = find(callers, request);
    return caller && enter(caller, request, CALLER_EXPORTING, EXPORTS_MAX);
}

bool callers_admit_wait(struct callers *callers, struct evhttp_request *request, int seconds, int fd)
{
    struct caller *caller = find(callers, request);
    if (!caller || !enter(caller, request, CALLER_WAITING, WAITS_MAX) || !hold(caller, request, fd))
        return false;
    allow_seconds(caller, seconds + answer_patience_s(callers));
    return true;
}

void callers_send_file(struct callers *callers, struct evhttp_request *request, int fd, const char *type)
{
    struct caller *caller = find(callers, request);
    if (!caller || !hold(caller, request, fd))
        return;
    if (callers->port) /* all collectors share its queue, so one that reads slowly must leave it */
        caller->state = CALLER_ASKING;
    reply_file(request, fd, type);
}
