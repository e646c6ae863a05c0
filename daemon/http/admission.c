#include "daemon/http/admission.h"

#include "daemon/http/reply.h"

#include <sys/stat.h>

static void on_answered(struct evhttp_request *request, void *context)
{
    (void)request;
    struct connection *connection = context;
    connection->state = CONNECTION_IDLE;
    connection->held_bytes = 0;
    connections_allow_seconds(connection, CONNECTIONS_REQUEST_PATIENCE_S);
}

static int answer_patience_s(const struct connections *connections)
{
    return connections->port ? (int)((connections->conf->listen_timeout_ms + 999) / 1000)
                             : CONNECTIONS_ANSWER_PATIENCE_S;
}

/* Answers the request when it returns false. */
static bool check_token(struct connection *connection, struct evhttp_request *request)
{
    const struct conf *conf = connection->all->conf;
    const char *given = evhttp_find_header(evhttp_request_get_input_headers(request), "Authorization");
    if (conf_waives_token(conf) || token_matches(&conf->token, given))
        return true;
    const char *why = given ? "the token is wrong" : "the request has no token";
    connections_warn(connection, CONNECTION_REFUSED, why);
    struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
    evhttp_add_header(headers, "WWW-Authenticate", "Bearer realm=\"heapsample\"");
    evhttp_add_header(headers, "WWW-Authenticate", "Basic realm=\"heapsample\"");
    evhttp_add_header(headers, "Connection", "close");
    reply_error(request, REPLY_UNAUTHORIZED, "%s; send the header 'Authorization: Bearer TOKEN'", why);
    return false;
}

bool admission_begin(struct connections *connections, struct evhttp_request *request, struct access *access)
{
    struct connection *connection = connections_find(connections, request);
    if (!connection || (connections->port && !check_token(connection, request)))
        return false;
    if (connection->refusal) {
        evhttp_add_header(evhttp_request_get_output_headers(request), "Connection", "close");
        reply_error(request, HTTP_SERVUNAVAIL, "%s; try again shortly", connection->refusal);
        return false;
    }
    connection->state = CONNECTION_ASKING;
    connections_allow_seconds(connection, answer_patience_s(connections));
    evhttp_request_set_on_complete_cb(request, on_answered, connection);
    *access = connection->access;
    return true;
}

static const char *holder(const struct connection *connection)
{
    return connection->all->port ? "the port" : "this user";
}

/* This and `hold` answer the request when they return false. */
static bool enter(struct connection *connection, struct evhttp_request *request, enum connection_state state)
{
    struct quotas_usage usage = connections_usage(connection->all, connection->access.uid);
    bool waits = state == CONNECTION_WAITING;
    unsigned most = waits ? QUOTAS_WAITS_MAX : QUOTAS_EXPORTS_MAX;
    if ((waits ? usage.waits : usage.exports) >= most) {
        reply_error(request, HTTP_SERVUNAVAIL, "%s already waits for %u %s; try again shortly", holder(connection),
                    most, waits ? "differences" : "snapshots");
        return false;
    }
    connection->state = state;
    return true;
}

static bool hold(struct connection *connection, struct evhttp_request *request, int fd)
{
    const struct connections *all = connection->all;
    connection->held_bytes = 0;
    if (connections_usage(all, connection->access.uid).held_bytes > quotas_unsent_bytes(all->conf)) {
        reply_error(request, HTTP_SERVUNAVAIL, "%s has left too many snapshots unread; try again shortly",
                    holder(connection));
        return false;
    }
    struct stat file;
    connection->held_bytes = fstat(fd, &file) == 0 ? (uint64_t)file.st_size : 0;
    return true;
}

bool admission_export(struct connections *connections, struct evhttp_request *request)
{
    struct connection *connection = connections_find(connections, request);
    return connection && enter(connection, request, CONNECTION_EXPORTING);
}

bool admission_delay(struct connections *connections, struct evhttp_request *request, int seconds)
{
    struct connection *connection = connections_find(connections, request);
    if (connection)
        connections_allow_seconds(connection, seconds + answer_patience_s(connections));
    return connection != NULL;
}

bool admission_wait(struct connections *connections, struct evhttp_request *request, int seconds, int fd)
{
    struct connection *connection = connections_find(connections, request);
    if (!connection || !enter(connection, request, CONNECTION_WAITING) || !hold(connection, request, fd))
        return false;
    connections_allow_seconds(connection, seconds + answer_patience_s(connections));
    return true;
}

void admission_send_file(struct connections *connections, struct evhttp_request *request, int fd, const char *type)
{
    struct connection *connection = connections_find(connections, request);
    if (!connection || !hold(connection, request, fd))
        return;
    if (connections->port) /* all collectors share its queue, so one that reads slowly must leave it */
        connection->state = CONNECTION_ASKING;
    reply_file(request, fd, type);
}
