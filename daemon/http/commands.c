#include "daemon/http/commands.h"

#include "daemon/agents/agent_rpc.h"
#include "daemon/http/reply.h"
#include "daemon/http/views.h"
#include "profile/holders/holders_path.h"
#include "profile/util/memory.h"
#include "wire/settings.h"

#include <event2/keyvalq_struct.h>
#include <event2/util.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    COMMAND_PATIENCE_S = 10,
    GC_PATIENCE_S = 120,
};

/* A call that waits for its agent. */
struct command {
    struct call call;
    int patience_s;
    call_fn *obeyed;
    bool prepares; /* the agent only sends what it has, and `obeyed` does the work */
};

static void explain_failure(const struct command *command, enum dialog_outcome outcome, const char *refusal)
{
    const struct call *call = &command->call;
    const struct jvm_info *facts = call->jvm->facts;
    char *jvm = memory_format("%s (pid %" PRId64 ")", facts->name, facts->pid);
    if (outcome == DIALOG_REFUSED)
        reply_error(call->request, REPLY_CONFLICT, "the agent in %s refused: %s", jvm, refusal);
    else if (*facts->incident_of)
        reply_error(call->request, REPLY_CONFLICT, "%s is a saved incident and takes no commands; the JVM's id is %s",
                    facts->id, facts->incident_of);
    else if (outcome == DIALOG_ENDED)
        reply_error(call->request, REPLY_CONFLICT, "%s has ended (%s); it can still be viewed, but takes no commands",
                    jvm, facts->state);
    else if (outcome == DIALOG_BUSY)
        reply_error(call->request, HTTP_SERVUNAVAIL, "%s has too many commands to answer; try again shortly", jvm);
    else
        reply_error(
            call->request, REPLY_GATEWAY_TIMEOUT, "%s did not answer within %d s; %s, %s", jvm, command->patience_s,
            dialog_is_searching(call->jvm) ? "it is searching for holders" : "it may be stopped or in a long pause",
            command->prepares ? "so nothing was done" : "and may yet obey");
    free(jvm);
}

static void on_agent_done(void *context, enum dialog_outcome outcome, const char *refusal)
{
    struct command *command = context;
    if (outcome == DIALOG_DONE)
        command->obeyed(&command->call);
    else
        explain_failure(command, outcome, refusal);
    free(command);
}

static struct command *command_new(const struct call *call, int patience_s, call_fn *obeyed)
{
    struct command *command = memory_new(1, sizeof *command);
    *command = (struct command){.call = *call, .patience_s = patience_s, .obeyed = obeyed};
    return command;
}

static void tell(const struct call *call, enum wire_verb verb, int patience_s, call_fn *obeyed)
{
    struct wire_command words = {.verb = verb, .interval = call->interval, .rate = call->rate};
    struct command *command = command_new(call, patience_s, obeyed);
    command->prepares = verb == WIRE_SYNC;
    dialog_command(call->jvm, words, patience_s, on_agent_done, command);
}

static void on_collected(const struct call *call)
{
    call->jvm->forced_collections = call->jvm->facts->collections;
    views_status(call);
}

void commands_gc(const struct call *call)
{
    tell(call, WIRE_GC, GC_PATIENCE_S, on_collected);
}

void commands_start(const struct call *call)
{
    tell(call, WIRE_START, COMMAND_PATIENCE_S, views_status);
}

void commands_stop(const struct call *call)
{
    tell(call, WIRE_STOP, COMMAND_PATIENCE_S, views_status);
}

static void reset(const struct call *call)
{
    store_reset(call->jvm->store);
    views_status(call);
}

void commands_reset(const struct call *call)
{
    tell(call, WIRE_SYNC, COMMAND_PATIENCE_S, reset);
}

static void on_searched(const struct call *call)
{
    json_t *json = registry_summary(call->jvm);
    const struct holders *partial = call->jvm->partial;
    json_object_update_new(json, holders_json(partial ? partial : call->jvm->store->profile->holders, SIZE_MAX));
    json_object_set_new(json, "saved", json_boolean(!partial));
    reply_json(call->request, HTTP_OK, json);
}

/* Answers the request when it returns false. */
static bool may_search(const struct call *call)
{
    if (!dialog_is_searching(call->jvm))
        return true;
    reply_error(call->request, REPLY_CONFLICT,
                "%s (pid %" PRId64
                ") is being searched already; 'heapsamplectl leaks' shows the result once it is there",
                call->jvm->facts->name, call->jvm->facts->pid);
    return false;
}

/* Answers the request when it returns NULL. */
static struct search *plan_search(const struct call *call)
{
    const char *text = evhttp_uri_get_query(evhttp_request_get_evhttp_uri(call->request));
    struct evkeyvalq query;
    evhttp_parse_query_str(text ? text : "", &query);
    struct holders_question question = {evhttp_find_header(&query, "site"), evhttp_find_header(&query, "app")};
    uint64_t seed = 0;
    evutil_secure_rng_get_bytes(&seed, sizeof seed);
    char *error = NULL;
    struct search *search = search_new(store_settle(call->jvm->store), question, seed, &error);
    if (!search)
        reply_error(call->request, HTTP_NOTFOUND, "%s", error);
    free(error);
    evhttp_clear_headers(&query);
    return search;
}

static void start_search(const struct call *call)
{
    if (reply_is_unwanted(call->request)) {
        reply_error(call->request, HTTP_SERVUNAVAIL,
                    "the client closed its side of the connection, so nothing was paused");
        return;
    }
    struct search *search = may_search(call) ? plan_search(call) : NULL;
    uint64_t pause_ms = call->max_pause_ms ? call->max_pause_ms : WIRE_PAUSE_USUAL_MS;
    if (search)
        dialog_search(call->jvm, search, pause_ms, on_agent_done,
                      command_new(call, wire_search_seconds(pause_ms), on_searched));
}

void commands_holders(const struct call *call)
{
    if (may_search(call) &&
        callers_admit_delay(call->control->callers, call->request, (int)(call->max_pause_ms / 1000)))
        tell(call, WIRE_SYNC, COMMAND_PATIENCE_S, start_search);
}
