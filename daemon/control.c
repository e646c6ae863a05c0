#include "daemon/control.h"

#include "daemon/callers.h"
#include "daemon/exporter.h"
#include "daemon/reply.h"
#include "daemon/session.h"
#include "profile/memory.h"
#include "wire/settings.h"

#include <event2/keyvalq_struct.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    SNAPSHOT_CHILDREN = 2,
    VIEW_PATIENCE_S = 1,
    COMMAND_PATIENCE_S = 10,
    GC_PATIENCE_S = 120,
    REQUEST_BYTES_MAX = 16 * 1024,
};

struct control {
    struct evhttp *http;
    struct registry *registry;
    struct exporter *exporter;
    struct callers *callers;
};

/* A request about one JVM. */
struct call {
    struct control *control;
    struct evhttp_request *request;
    struct access access;
    const struct route *route;
    struct jvm *jvm;
    struct wire_command command;
    bool pad;
};

/* A GET changes nothing, and is answered whatever the agent does. A POST is answered only once the agent has obeyed. */
struct route {
    const char *path;
    enum evhttp_cmd_type method;
    enum wire_verb verb; /* what the agent is told first; 0 for a route that is not about one JVM */
    int patience_s;
    void (*answer)(const struct call *call);
    const char *parameters[4]; /* ends with NULL */
};

/* A copy for a callback, which frees it. */
static struct call *keep(const struct call *call)
{
    struct call *kept = memory_new(1, sizeof *kept);
    *kept = *call;
    return kept;
}

static void answer_jvms(const struct call *call)
{
    json_t *jvms = json_array(), *incidents = json_array();
    for (const struct jvm *jvm = call->control->registry->jvms; jvm; jvm = jvm->next) {
        if (!access_allows(call->access, jvm->facts->uid))
            continue;
        json_t *summary = registry_summary(jvm);
        json_t *entry = json_object_get(summary, "jvm");
        json_object_update(entry, json_object_get(summary, "totals"));
        json_array_append(*jvm->facts->incident_of ? incidents : jvms, entry);
        json_decref(summary);
    }
    reply_json(call->request, HTTP_OK, json_pack("{s:o, s:o}", "jvms", jvms, "incidents", incidents));
}

static void answer_status(const struct call *call)
{
    reply_json(call->request, HTTP_OK, registry_summary(call->jvm));
}

static void answer_gc(const struct call *call)
{
    call->jvm->forced_collections = call->jvm->facts->collections;
    answer_status(call);
}

static void answer_reset(const struct call *call)
{
    store_reset(call->jvm->store);
    answer_status(call);
}

static void on_snapshot(void *context, const char *failure, int fd)
{
    struct call *call = context;
    if (failure)
        reply_error(call->request, HTTP_INTERNAL, "the daemon could not write the snapshot: %s", failure);
    else
        callers_send_snapshot(call->control->callers, call->request, fd);
    free(call);
}

/* A post-mortem is sent as it is. Returns false for all else. */
static bool send_saved(const struct call *call)
{
    if (call->jvm->store || call->jvm->file.checkpoint || call->pad)
        return false;
    char *path = statefile_path(call->control->registry->conf->state_dir, call->jvm->facts->id, false);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    if (fd < 0)
        return false;
    callers_send_snapshot(call->control->callers, call->request, fd);
    close(fd);
    return true;
}

static void answer_snapshot(const struct call *call)
{
    if (!callers_admit_snapshot(call->control->callers, call->request) || send_saved(call))
        return;
    struct call *kept = keep(call);
    if (!exporter_submit(call->control->exporter, call->jvm, call->pad, on_snapshot, kept)) {
        free(kept);
        reply_error(call->request, HTTP_SERVUNAVAIL, "the daemon has too many snapshots to write; try again shortly");
    }
}

static const struct route routes[] = {
    {"/v1/jvms", EVHTTP_REQ_GET, 0, 0, answer_jvms, {NULL}},
    {"/v1/status", EVHTTP_REQ_GET, WIRE_SYNC, VIEW_PATIENCE_S, answer_status, {"jvm"}},
    {"/v1/snapshot", EVHTTP_REQ_GET, WIRE_SYNC, VIEW_PATIENCE_S, answer_snapshot, {"jvm", "pad"}},
    {"/v1/gc", EVHTTP_REQ_POST, WIRE_GC, GC_PATIENCE_S, answer_gc, {"jvm"}},
    {"/v1/start", EVHTTP_REQ_POST, WIRE_START, COMMAND_PATIENCE_S, answer_status, {"jvm", "interval", "rate"}},
    {"/v1/stop", EVHTTP_REQ_POST, WIRE_STOP, COMMAND_PATIENCE_S, answer_status, {"jvm"}},
    {"/v1/reset", EVHTTP_REQ_POST, WIRE_SYNC, COMMAND_PATIENCE_S, answer_reset, {"jvm"}},
};

static void explain_failure(const struct call *call, enum session_outcome outcome, const char *refusal)
{
    const struct facts *facts = call->jvm->facts;
    char *jvm = memory_format("%s (pid %" PRId64 ")", facts->name, facts->pid);
    if (outcome == SESSION_REFUSED)
        reply_error(call->request, REPLY_CONFLICT, "the agent in %s refused: %s", jvm, refusal);
    else if (*facts->incident_of)
        reply_error(call->request, REPLY_CONFLICT, "%s is a saved incident and takes no commands; the JVM's id is %s",
                    facts->id, facts->incident_of);
    else if (outcome == SESSION_ENDED)
        reply_error(call->request, REPLY_CONFLICT, "%s has ended (%s); it can still be viewed, but takes no commands",
                    jvm, facts->state);
    else if (outcome == SESSION_BUSY)
        reply_error(call->request, HTTP_SERVUNAVAIL, "%s has too many commands to answer; try again shortly", jvm);
    else
        reply_error(call->request, REPLY_GATEWAY_TIMEOUT,
                    "%s did not answer within %d s; it may be stopped or in a long pause, and may yet obey", jvm,
                    call->route->patience_s);
    free(jvm);
}

static void on_agent_done(void *context, enum session_outcome outcome, const char *refusal)
{
    struct call *call = context;
    if (outcome == SESSION_DONE || call->route->method == EVHTTP_REQ_GET)
        call->route->answer(call);
    else
        explain_failure(call, outcome, refusal);
    free(call);
}

static bool takes(const struct route *route, const char *name)
{
    const char *const *parameter = route->parameters;
    while (*parameter && strcmp(*parameter, name) != 0)
        parameter++;
    return *parameter != NULL;
}

/* Returns NULL, or what the value should have been. */
static const char *read_value(struct call *call, const char *name, const char *text)
{
    uint64_t value = 0;
    if (strcmp(name, "interval") == 0) {
        if (!wire_parse_size(text, WIRE_INTERVAL_MAX, &value))
            return WIRE_INTERVAL_ALLOWED;
        call->command.interval = (int64_t)value;
    } else if (strcmp(name, "rate") == 0) {
        if (!wire_parse_count(text, WIRE_RATE_MAX, &value))
            return WIRE_RATE_ALLOWED;
        call->command.rate = (int64_t)value;
    } else if (strcmp(name, "pad") == 0) {
        if (!wire_parse_count(text, 1, &value))
            return "0 or 1";
        call->pad = value;
    }
    return NULL;
}

/* This and choose_jvm answer the request when they return false. */
static bool read_parameters(struct call *call, const struct evkeyvalq *query)
{
    for (const struct evkeyval *pair = query->tqh_first; pair; pair = pair->next.tqe_next) {
        if (!takes(call->route, pair->key)) {
            reply_error(call->request, HTTP_BADREQUEST, "%s has no parameter '%s'", call->route->path, pair->key);
            return false;
        }
        const char *allowed = read_value(call, pair->key, pair->value);
        if (allowed) {
            reply_error(call->request, HTTP_BADREQUEST, "%s is '%s', but must be %s", pair->key, pair->value, allowed);
            return false;
        }
    }
    return true;
}

static bool choose_jvm(struct call *call, const char *target)
{
    bool ambiguous = false;
    char *error = NULL;
    call->jvm =
        registry_choose(call->control->registry, call->access, target && *target ? target : NULL, &ambiguous, &error);
    if (!call->jvm)
        reply_error(call->request, ambiguous ? REPLY_CONFLICT : HTTP_NOTFOUND, "%s", error);
    free(error);
    return call->jvm != NULL;
}

static void dispatch(struct call call, const struct evkeyvalq *query)
{
    if (!read_parameters(&call, query))
        return;
    if (!call.route->verb) {
        call.route->answer(&call);
    } else if (choose_jvm(&call, evhttp_find_header(query, "jvm"))) {
        session_command(call.jvm, call.command, call.route->patience_s, on_agent_done, keep(&call));
    }
}

/* Answers the request when it returns NULL. */
static const struct route *find_route(struct evhttp_request *request)
{
    const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
    for (size_t i = 0; path && i < sizeof routes / sizeof routes[0]; i++) {
        if (strcmp(routes[i].path, path) != 0)
            continue;
        if (routes[i].method == evhttp_request_get_command(request))
            return &routes[i];
        const char *method = routes[i].method == EVHTTP_REQ_GET ? "GET" : "POST";
        evhttp_add_header(evhttp_request_get_output_headers(request), "Allow", method);
        reply_error(request, HTTP_BADMETHOD, "%s takes only %s", path, method);
        return NULL;
    }
    reply_error(request, HTTP_NOTFOUND, "the daemon has no route '%s'; /v1/jvms lists the JVMs", path ? path : "");
    return NULL;
}

static void on_request(struct evhttp_request *request, void *context)
{
    struct control *control = context;
    struct access access;
    const struct route *route = callers_admit(control->callers, request, &access) ? find_route(request) : NULL;
    if (!route)
        return;
    const char *text = evhttp_uri_get_query(evhttp_request_get_evhttp_uri(request));
    struct evkeyvalq query;
    if (evhttp_parse_query_str(text ? text : "", &query) != 0) {
        reply_error(request, HTTP_BADREQUEST, "the query must have the form name=value&name=value");
        return;
    }
    struct wire_command command = {.verb = route->verb, .interval = -1, .rate = -1};
    dispatch(
        (struct call){.control = control, .request = request, .access = access, .route = route, .command = command},
        &query);
    evhttp_clear_headers(&query);
}

struct control *control_new(struct evconnlistener *listener, struct registry *registry)
{
    struct event_base *base = evconnlistener_get_base(listener);
    struct control *control = memory_new(1, sizeof *control);
    *control = (struct control){
        .http = evhttp_new(base), .registry = registry, .exporter = exporter_new(base, registry, SNAPSHOT_CHILDREN)};
    if (!control->http || !evhttp_bind_listener(control->http, listener))
        memory_exhausted();
    control->callers = callers_new(control->http, registry->conf);
    evhttp_set_max_headers_size(control->http, REQUEST_BYTES_MAX);
    evhttp_set_max_body_size(control->http, REQUEST_BYTES_MAX);
    evhttp_set_gencb(control->http, on_request, control);
    return control;
}

void control_free(struct control *control)
{
    exporter_free(control->exporter);
    evhttp_free(control->http);
    callers_free(control->callers);
    free(control);
}
