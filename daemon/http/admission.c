#include "daemon/http/admission.h"

#include "daemon/http/reply.h"

#include <sys/stat.h>

enum {
    EXPORTS_MAX = 32,
    WAITS_MAX = 128,
    UNSENT_SHARE = 4, /* a user's unsent snapshots may take max_bytes_per_user divided by this */
};

static void on_answered(struct evhttp_request *request, void *context)
{
    (void)request;
    struct caller *caller = context;
    caller->state = CALLER_IDLE;
    caller->held_bytes = 0;
    callers_allow_seconds(caller, CALLERS_REQUEST_PATIENCE_S);
}

static int answer_patience_s(const struct callers *callers)
{
    return callers->port ? (int)((callers->conf->listen_timeout_ms + 999) / 1000) : CALLERS_ANSWER_PATIENCE_S;
}

/* Answers the request when it returns false. */
static bool check_token(struct caller *caller, struct evhttp_request *request)
{
    const struct conf *conf = caller->all->conf;
    const char *given = evhttp_find_header(evhttp_request_get_input_headers(request), "Authorization");
    if (conf_waives_token(conf) || token_matches(&conf->token, given))
        return true;
    const char *why = given ? "the token is wrong" : "the request has no token";
    callers_warn(caller, CALLER_REFUSED, why);
    struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
    evhttp_add_header(headers, "WWW-Authenticate", "Bearer realm=\"heapsample\"");
    evhttp_add_header(headers, "WWW-Authenticate", "Basic realm=\"heapsample\"");
    evhttp_add_header(headers, "Connection", "close");
    reply_error(request, REPLY_UNAUTHORIZED, "%s; send the header 'Authorization: Bearer TOKEN'", why);
    return false;
}

bool callers_admit(struct callers *callers, struct evhttp_request *request, struct access *access)
{
    struct caller *caller = callers_find(callers, request);
    if (!caller || (callers->port && !check_token(caller, request)))
        return false;
    if (caller->refusal) {
        evhttp_add_header(evhttp_request_get_output_headers(request), "Connection", "close");
        reply_error(request, HTTP_SERVUNAVAIL, "%s; try again shortly", caller->refusal);
        return false;
    }
    caller->state = CALLER_ASKING;
    callers_allow_seconds(caller, answer_patience_s(callers));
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
    struct caller *caller = callers_find(callers, request);
    return caller && enter(caller, request, CALLER_EXPORTING, EXPORTS_MAX);
}

bool callers_admit_delay(struct callers *callers, struct evhttp_request *request, int seconds)
{
    struct caller *caller = callers_find(callers, request);
    if (caller)
        callers_allow_seconds(caller, seconds + answer_patience_s(callers));
    return caller != NULL;
}

bool callers_admit_wait(struct callers *callers, struct evhttp_request *request, int seconds, int fd)
{
    struct caller *caller = callers_find(callers, request);
    if (!caller || !enter(caller, request, CALLER_WAITING, WAITS_MAX) || !hold(caller, request, fd))
        return false;
    callers_allow_seconds(caller, seconds + answer_patience_s(callers));
    return true;
}

void callers_send_file(struct callers *callers, struct evhttp_request *request, int fd, const char *type)
{
    struct caller *caller = callers_find(callers, request);
    if (!caller || !hold(caller, request, fd))
        return;
    if (callers->port) /* all collectors share its queue, so one that reads slowly must leave it */
        caller->state = CALLER_ASKING;
    reply_file(request, fd, type);
}
