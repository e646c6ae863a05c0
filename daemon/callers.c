#include "daemon/callers.h"

#include "daemon/log.h"
#include "daemon/reply.h"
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
    REFUSED_PATIENCE_S = 1,
    REFUSED_MAX = 16, /* of a user's connections that stay open to be told why they are refused */
    SNAPSHOTS_MAX = 32,
    UNSENT_SHARE = 4, /* a user's unsent snapshots may take max_bytes_per_user divided by this */
    INPUT_BYTES_MAX = 64 * 1024,
};

struct callers {
    const struct conf *conf;
    struct caller *list;
    struct throttle lines;
};

struct caller {
    struct caller *prev, *next;
    struct callers *all;
    struct bufferevent *stream;
    struct evhttp_connection *connection; /* NULL until it has been looked at */
    struct event *timer;
    struct access access;
    const char *refusal; /* static */
    bool wants_snapshot;
    uint64_t unsent_bytes;
};

/* What a user holds. Root's connections are not among `everybody`. */
struct usage {
    uint64_t everybody, connections, refused, snapshots, unsent_bytes;
};

static struct usage usage_of(const struct callers *all, uid_t uid)
{
    struct usage usage = {0};
    for (const struct caller *caller = all->list; caller; caller = caller->next) {
        usage.everybody += caller->connection && !caller->refusal && caller->access.uid != 0;
        if (!caller->connection || caller->access.uid != uid)
            continue;
        usage.connections += !caller->refusal;
        usage.refused += caller->refusal != NULL;
        usage.snapshots += caller->wants_snapshot;
        usage.unsent_bytes += caller->unsent_bytes;
    }
    return usage;
}

/* Root has as many as all others together, and to itself. */
static const char *refusal_for(const struct conf *conf, uid_t uid, struct usage usage)
{
    if (uid == 0 ? usage.connections >= conf->max_control_connections
                 : usage.everybody >= conf->max_control_connections)
        return "the daemon has as many control connections as max_control_connections allows";
    if (uid != 0 && usage.connections >= conf->max_control_connections_per_user)
        return "this user has as many control connections as max_control_connections_per_user allows";
    return NULL;
}

static void warn(struct caller *caller, const char *what, const char *why)
{
    if (throttle_allows(&caller->all->lines, caller->access.uid, (uintptr_t)why, 1))
        log_line(LOG_LEVEL_WARNING, "%s a control connection of uid %u: %s", what, caller->access.uid, why);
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

/* libevent 2.1 has no hook for a new connection, but makes it the argument of its stream's callbacks. */
static void look_at(struct caller *caller)
{
    struct callers *all = caller->all;
    void *connection = NULL;
    bufferevent_getcb(caller->stream, NULL, NULL, NULL, &connection);
    if (!connection) {
        forget(all, caller);
        return;
    }
    bool known = access_of_peer(bufferevent_getfd(caller->stream), all->conf->group, &caller->access);
    struct usage usage = usage_of(all, caller->access.uid);
    caller->connection = connection;
    caller->refusal = refusal_for(all->conf, caller->access.uid, usage);
    evhttp_connection_set_closecb(connection, on_closed, caller);
    allow_seconds(caller, caller->refusal ? REFUSED_PATIENCE_S : REQUEST_PATIENCE_S);
    if (caller->refusal)
        warn(caller, "refused", caller->refusal);
    if (!known || (caller->refusal && usage.refused >= REFUSED_MAX))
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
    if (!caller->refusal)
        warn(caller, "dropped", "it was idle or too slow");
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
    return caller->stream;
}

struct callers *callers_new(struct evhttp *http, const struct conf *conf)
{
    struct callers *callers = memory_new(1, sizeof *callers);
    callers->conf = conf;
    evhttp_set_bevcb(http, on_connection, callers);
    evhttp_set_timeout(http, ANSWER_PATIENCE_S);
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
    caller->wants_snapshot = false;
    caller->unsent_bytes = 0;
    allow_seconds(caller, REQUEST_PATIENCE_S);
}

bool callers_admit(struct callers *callers, struct evhttp_request *request, struct access *access)
{
    struct caller *caller = find(callers, request);
    if (!caller)
        return false;
    if (caller->refusal) {
        evhttp_add_header(evhttp_request_get_output_headers(request), "Connection", "close");
        reply_error(request, HTTP_SERVUNAVAIL, "%s; try again shortly", caller->refusal);
        return false;
    }
    allow_seconds(caller, ANSWER_PATIENCE_S);
    evhttp_request_set_on_complete_cb(request, on_answered, caller);
    *access = caller->access;
    return true;
}

bool callers_admit_snapshot(struct callers *callers, struct evhttp_request *request)
{
    struct caller *caller = find(callers, request);
    if (!caller)
        return false;
    if (usage_of(callers, caller->access.uid).snapshots >= SNAPSHOTS_MAX) {
        reply_error(request, HTTP_SERVUNAVAIL, "this user already waits for %d snapshots; try again shortly",
                    SNAPSHOTS_MAX);
        return false;
    }
    caller->wants_snapshot = true;
    return true;
}

void callers_send_snapshot(struct callers *callers, struct evhttp_request *request, int fd)
{
    struct caller *caller = find(callers, request);
    if (!caller)
        return;
    if (usage_of(callers, caller->access.uid).unsent_bytes > callers->conf->max_bytes_per_user / UNSENT_SHARE) {
        reply_error(request, HTTP_SERVUNAVAIL, "this user has left too many snapshots unread; try again shortly");
        return;
    }
    struct stat file;
    caller->unsent_bytes = fstat(fd, &file) == 0 ? (uint64_t)file.st_size : 0;
    reply_file(request, fd);
}
