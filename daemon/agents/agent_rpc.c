#include "daemon/agents/agent_rpc.h"

#include "profile/util/memory.h"
#include "profile/util/text.h"
#include "wire/encode.h"
#include "wire/max_pause.h"

#include <errno.h>
#include <stdlib.h>
#include <utlist.h>

enum {
    COMMANDS_MAX = 64 /* unanswered */
};

/* A command that has not been answered. */
struct pending {
    struct pending *prev, *next;
    struct agent_rpc *rpc;
    uint64_t id;
    struct event *deadline;
    agent_rpc_done_fn *done;
    void *context;
};

struct agent_rpc {
    struct archive *archive;
    struct jvm *jvm;
    struct event_base *base;
    int fd;
    struct pending *pending;
    size_t pending_count;
    uint64_t last_command;
    struct holders_query *query; /* the one that has not been answered, or NULL */
    uint64_t query_command;
};

struct agent_rpc *agent_rpc_new(struct archive *archive, struct jvm *jvm, struct event_base *base, int fd)
{
    struct agent_rpc *rpc = memory_new(1, sizeof *rpc);
    *rpc = (struct agent_rpc){.archive = archive, .jvm = jvm, .base = base, .fd = fd};
    return rpc;
}

static void finish(struct agent_rpc *rpc, struct pending *pending, enum agent_rpc_outcome outcome, const char *refusal)
{
    DL_DELETE(rpc->pending, pending);
    rpc->pending_count--;
    event_free(pending->deadline);
    pending->done(pending->context, outcome, refusal);
    free(pending);
}

void agent_rpc_free(struct agent_rpc *rpc)
{
    while (rpc->pending)
        finish(rpc, rpc->pending, AGENT_RPC_ENDED, NULL);
    holders_query_free(rpc->query);
    free(rpc);
}

/* A reply that comes too late has nobody waiting for it. */
static void answer(struct agent_rpc *rpc, uint64_t id, enum agent_rpc_outcome outcome, const char *refusal)
{
    struct pending *pending = NULL;
    DL_SEARCH_SCALAR(rpc->pending, pending, id, id);
    if (pending)
        finish(rpc, pending, outcome, refusal);
}

/* Returns false if the agent has not said how the search ended. */
static bool keep_result(struct agent_rpc *rpc)
{
    struct jvm *jvm = rpc->jvm;
    struct profile *profile = jvm->store->profile;
    struct holders *holders = holders_query_finish(rpc->query, profile->facts.time_ms);
    if (!holders)
        return false;
    holders_free(jvm->partial);
    jvm->partial = NULL;
    if (holders_is_partial(holders) && profile->holders && !holders_is_partial(profile->holders)) {
        jvm->partial = holders;
        return true;
    }
    holders_free(profile->holders);
    profile->holders = holders;
    archive_save(rpc->archive, jvm); /* it cost pauses, so it waits for no interval */
    return true;
}

static const char *take_reply(struct agent_rpc *rpc, const struct wire_reply *reply)
{
    bool refused = reply->error.length > 0;
    if (rpc->query && reply->id >= rpc->query_command) {
        /* An agent answers in order, so a reply to a later command means that the search's own was lost. */
        bool lost = reply->id > rpc->query_command;
        if (!lost && !refused && !keep_result(rpc))
            return "it answered a search without saying how that ended";
        holders_query_free(rpc->query);
        rpc->query = NULL;
        if (lost)
            answer(rpc, rpc->query_command, AGENT_RPC_REFUSED, "its answer to the search was lost; ask again");
    }
    char refusal[WIRE_TEXT_MAX + 1];
    text_clean(refusal, sizeof refusal, reply->error.bytes, reply->error.length);
    answer(rpc, reply->id, refused ? AGENT_RPC_REFUSED : AGENT_RPC_DONE, refusal);
    return NULL;
}

const char *agent_rpc_take(struct agent_rpc *rpc, const struct wire_record *record)
{
    if (record->type == WIRE_REPLY)
        return take_reply(rpc, &record->reply);
    return rpc->query ? holders_query_take(rpc->query, record) : "it answers a search that nobody asked for";
}

static void on_silence(int fd, short what, void *context)
{
    (void)fd, (void)what;
    struct pending *pending = context;
    finish(pending->rpc, pending, AGENT_RPC_SILENT, NULL);
}

/*
 * A Unix socket takes so few bytes whole or not at all. Returns false when it is full. Any other failure means that
 * the agent has gone, which reading finds out once it has taken the agent's last records.
 */
static bool send_command(struct agent_rpc *rpc, struct wire_command command)
{
    struct wire_buffer out = {.limit = WIRE_BODY_MAX};
    wire_encode(&out, NULL, &(struct wire_record){.type = WIRE_COMMAND, .command = command});
    if (out.overflowed)
        memory_exhausted();
    bool full = send(rpc->fd, out.bytes, out.length, MSG_NOSIGNAL) < 0 && errno == EAGAIN;
    wire_buffer_release(&out);
    return !full;
}

/* Returns false if it has called `done`. */
static bool ask(struct agent_rpc *rpc, struct wire_command command, int patience_s, agent_rpc_done_fn *done,
                void *context)
{
    if (!rpc) {
        done(context, AGENT_RPC_ENDED, NULL);
        return false;
    }
    command.id = ++rpc->last_command;
    if (rpc->pending_count >= COMMANDS_MAX || !send_command(rpc, command)) {
        done(context, AGENT_RPC_BUSY, NULL);
        return false;
    }
    struct pending *pending = memory_new(1, sizeof *pending);
    *pending = (struct pending){.rpc = rpc, .id = command.id, .done = done, .context = context};
    pending->deadline = evtimer_new(rpc->base, on_silence, pending);
    if (!pending->deadline || event_add(pending->deadline, &(struct timeval){.tv_sec = patience_s}) != 0)
        memory_exhausted();
    DL_APPEND(rpc->pending, pending);
    rpc->pending_count++;
    return true;
}

void agent_rpc_command(struct agent_rpc *rpc, struct wire_command command, int patience_s, agent_rpc_done_fn *done,
                       void *context)
{
    ask(rpc, command, patience_s, done, context);
}

bool agent_rpc_is_searching(const struct agent_rpc *rpc)
{
    return rpc && rpc->query;
}

void agent_rpc_search(struct agent_rpc *rpc, struct holders_query *query, uint64_t max_pause_ms,
                      agent_rpc_done_fn *done, void *context)
{
    if (ask(rpc, holders_query_command(query, max_pause_ms), wire_search_seconds(max_pause_ms), done, context)) {
        rpc->query = query;
        rpc->query_command = rpc->last_command;
    } else {
        holders_query_free(query);
    }
}
