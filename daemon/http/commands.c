#include "daemon/http/commands.h"

#include "daemon/agents/agent_rpc.h"
#include "daemon/http/reply.h"
#include "daemon/http/views.h"
#include "profile/holders/holders_path.h"
#include "profile/util/memory.h"
#include "wire/max_pause.h"

#include <event2/keyvalq_struct.h>
#include <event2/util.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    COMMAND_PATIENCE_S = 10,
    GC_PATIENCE_S = 120,
};

/* A request that waits for its agent. */
struct command {
    struct request request;
    int patience_s;
    request_fn *obeyed;
    bool prepares; /* the agent only sends what it has, and `obeyed` does the work */
};

static void explain_failure(const struct command *command, enum agent_rpc_outcome outcome, const char *refusal)
{
    const struct request *request = &command->request;
    const struct jvm_info *facts = request->jvm->facts;
    char *jvm = memory_format("%s (pid %" PRId64 ")", facts->name, facts->pid);
    if (outcome == AGENT_RPC_REFUSED)
        reply_error(request->http, REPLY_CONFLICT, "the agent in %s refused: %s", jvm, refusal);
    else if (*facts->incident_of)
        reply_error(request->http, REPLY_CONFLICT, "%s is a saved incident and takes no commands; the JVM's id is %s",
                    facts->id, facts->incident_of);
    else if (outcome == AGENT_RPC_ENDED)
        reply_error(request->http, REPLY_CONFLICT, "%s has ended (%s); it can still be viewed, but takes no commands",
                    jvm, facts->state);
    else if (outcome == AGENT_RPC_BUSY)
        reply_error(request->http, HTTP_SERVUNAVAIL, "%s has too many commands to answer; try again shortly", jvm);
    else
        reply_error(request->http, REPLY_GATEWAY_TIMEOUT, "%s did not answer within %d s; %s, %s", jvm,
                    command->patience_s,
                    agent_rpc_is_searching(request_rpc(request)) ? "it is searching for holders"
                                                                 : "it may be stopped or in a long pause",
                    command->prepares ? "so nothing was done" : "and may yet obey");
    free(jvm);
}

static void on_agent_done(void *context, enum agent_rpc_outcome outcome, const char *refusal)
{
    struct command *command = context;
    if (outcome == AGENT_RPC_DONE)
        command->obeyed(&command->request);
    else
        explain_failure(command, outcome, refusal);
    free(command);
}

static struct command *command_new(const struct request *request, int patience_s, request_fn *obeyed)
{
    struct command *command = memory_new(1, sizeof *command);
    *command = (struct command){.request = *request, .patience_s = patience_s, .obeyed = obeyed};
    return command;
}

static void tell(const struct request *request, enum wire_verb verb, int patience_s, request_fn *obeyed)
{
    struct wire_command words = {.verb = verb, .interval = request->interval, .rate = request->rate};
    struct command *command = command_new(request, patience_s, obeyed);
    command->prepares = verb == WIRE_SYNC;
    agent_rpc_command(request_rpc(request), words, patience_s, on_agent_done, command);
}

static void on_collected(const struct request *request)
{
    request->jvm->forced_collections = request->jvm->facts->collections;
    views_status(request);
}

void commands_gc(const struct request *request)
{
    tell(request, WIRE_GC, GC_PATIENCE_S, on_collected);
}

void commands_start(const struct request *request)
{
    tell(request, WIRE_START, COMMAND_PATIENCE_S, views_status);
}

void commands_stop(const struct request *request)
{
    tell(request, WIRE_STOP, COMMAND_PATIENCE_S, views_status);
}

static void reset(const struct request *request)
{
    store_reset(request->jvm->store);
    views_status(request);
}

void commands_reset(const struct request *request)
{
    tell(request, WIRE_SYNC, COMMAND_PATIENCE_S, reset);
}

static void on_searched(const struct request *request)
{
    json_t *json = summary_json(registry_summary(request->jvm));
    const struct holders *partial = request->jvm->partial;
    json_object_update_new(json, holders_json(partial ? partial : request->jvm->store->profile->holders, SIZE_MAX));
    json_object_set_new(json, "saved", json_boolean(!partial));
    reply_json(request->http, HTTP_OK, json);
}

/* Answers the request when it returns false. */
static bool may_search(const struct request *request)
{
    if (!agent_rpc_is_searching(request_rpc(request)))
        return true;
    reply_error(request->http, REPLY_CONFLICT,
                "%s (pid %" PRId64
                ") is being searched already; 'heapsamplectl leaks' shows the result once it is there",
                request->jvm->facts->name, request->jvm->facts->pid);
    return false;
}

/* Answers the request when it returns NULL. */
static struct holders_query *plan_search(const struct request *request)
{
    const char *text = evhttp_uri_get_query(evhttp_request_get_evhttp_uri(request->http));
    struct evkeyvalq parameters;
    evhttp_parse_query_str(text ? text : "", &parameters);
    struct holders_question question = {evhttp_find_header(&parameters, "site"),
                                        evhttp_find_header(&parameters, "app")};
    uint64_t seed = 0;
    evutil_secure_rng_get_bytes(&seed, sizeof seed);
    char *error = NULL;
    struct holders_query *query = holders_query_new(store_settle(request->jvm->store), question, seed, &error);
    if (!query)
        reply_error(request->http, HTTP_NOTFOUND, "%s", error);
    free(error);
    evhttp_clear_headers(&parameters);
    return query;
}

static void start_search(const struct request *request)
{
    if (reply_is_unwanted(request->http)) {
        reply_error(request->http, HTTP_SERVUNAVAIL,
                    "the client closed its side of the connection, so nothing was paused");
        return;
    }
    struct holders_query *query = may_search(request) ? plan_search(request) : NULL;
    uint64_t pause_ms = request->max_pause_ms ? request->max_pause_ms : WIRE_PAUSE_USUAL_MS;
    if (query)
        agent_rpc_search(request_rpc(request), query, pause_ms, on_agent_done,
                         command_new(request, wire_search_seconds(pause_ms), on_searched));
}

void commands_holders(const struct request *request)
{
    if (may_search(request) &&
        admission_delay(request->host->connections, request->http, (int)(request->max_pause_ms / 1000)))
        tell(request, WIRE_SYNC, COMMAND_PATIENCE_S, start_search);
}
