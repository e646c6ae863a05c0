#include "daemon/agents/agent_rpc.h"

#include "daemon/base/clocks.h"
#include "daemon/base/log.h"
#include "daemon/store/census_intake.h"
#include "profile/util/memory.h"
#include "profile/util/text.h"
#include "wire/encode.h"
#include "wire/max_pause.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <utlist.h>

enum {
    COMMANDS_MAX = 64, /* unanswered */
    WATCH_US = 100 * 1000,
    UNASKED_BURST = 4,     /* censuses, each of which costs a checkpoint; then one in each rest */
    CONFIRMING_BURST = 10, /* what `confirm=always` takes until they are a rest apart, and two more */
    UNASKED_REST_S = 60,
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
    struct census_intake intake;
    /* The census that someone waits for; zeroed if there is none. */
    struct asked_census {
        struct pending *pending;
        struct agent_rpc_census order;
        struct event *watch;
        bool kept;
    } asked;
};

struct agent_rpc *agent_rpc_new(struct archive *archive, struct jvm *jvm, struct event_base *base, int fd)
{
    struct agent_rpc *rpc = memory_new(1, sizeof *rpc);
    *rpc = (struct agent_rpc){.archive = archive, .jvm = jvm, .base = base, .fd = fd};
    return rpc;
}

static void finish(struct agent_rpc *rpc, struct pending *pending, enum agent_rpc_outcome outcome, const char *refusal)
{
    if (pending == rpc->asked.pending) {
        holders_draw_free(rpc->asked.order.draw);
        event_free(rpc->asked.watch);
        rpc->asked = (struct asked_census){0};
    }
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
    census_intake_clear(&rpc->intake);
    free(rpc);
}

size_t agent_rpc_measure(const struct agent_rpc *rpc)
{
    return census_intake_measure(&rpc->intake) + holders_draw_measure(rpc->asked.order.draw);
}

static bool awaits_census(const struct agent_rpc *rpc, uint64_t command)
{
    return rpc->asked.pending && rpc->asked.pending->id == command && !rpc->asked.kept;
}

/* A reply that comes too late has nobody waiting for it. */
static const char *take_reply(struct agent_rpc *rpc, const struct wire_reply *reply)
{
    bool refused = reply->error.length > 0;
    if (!refused && awaits_census(rpc, reply->id))
        return "it says that a census is done, but has not sent all of it";
    if (rpc->intake.begin.command == reply->id)
        census_intake_clear(&rpc->intake);
    char refusal[WIRE_TEXT_MAX + 1];
    text_clean(refusal, sizeof refusal, reply->error.bytes, reply->error.length);
    struct pending *pending = NULL;
    DL_SEARCH_SCALAR(rpc->pending, pending, id, reply->id);
    if (pending)
        finish(rpc, pending, refused ? AGENT_RPC_REFUSED : AGENT_RPC_DONE, refusal);
    return NULL;
}

/* The count is the JVM's, so that a new connection does not start it afresh. */
static bool allows_unasked(struct jvm *jvm, uint64_t cause)
{
    bool confirming = cause == WIRE_CENSUS_CONFIRM;
    struct jvm_allowance *allowance = confirming ? &jvm->confirming_censuses : &jvm->other_censuses;
    int64_t burst = confirming ? CONFIRMING_BURST : UNASKED_BURST;
    int64_t now_s = clocks_ns(CLOCK_MONOTONIC) / 1000000000;
    if (allowance->rested_s - now_s <= (burst - 1) * UNASKED_REST_S) {
        allowance->rested_s = MAX(allowance->rested_s, now_s) + UNASKED_REST_S;
        allowance->refused = false;
        return true;
    }
    if (!allowance->refused)
        log_line(LOG_LEVEL_WARNING,
                 "%s (pid %" PRId64 ", id %s) sends censuses that nobody asked for too often; keeping one a minute",
                 jvm->facts->name, jvm->facts->pid, jvm->facts->id);
    allowance->refused = true;
    return false;
}

/* At its END and not its REPLY, and saved at once, because a JVM with a full heap may be killed at any moment. */
static void keep_census(struct agent_rpc *rpc)
{
    struct store *store = rpc->jvm->store;
    if (awaits_census(rpc, rpc->intake.begin.command)) {
        *rpc->asked.order.time_ms = census_intake_keep(&rpc->intake, store, rpc->asked.order.draw);
        rpc->asked.kept = true;
    } else if (census_intake_is_telling(&rpc->intake, store) && allows_unasked(rpc->jvm, rpc->intake.begin.cause)) {
        census_intake_keep(&rpc->intake, store, NULL);
    } else {
        census_intake_clear(&rpc->intake);
        return;
    }
    archive_save(rpc->archive, rpc->jvm);
}

bool agent_rpc_wants(enum wire_type type)
{
    return type == WIRE_REPLY || census_intake_wants(type);
}

const char *agent_rpc_take(struct agent_rpc *rpc, const struct wire_record *record)
{
    if (record->type == WIRE_REPLY)
        return take_reply(rpc, &record->reply);
    const char *fault = census_intake_take(&rpc->intake, rpc->jvm->store, record);
    if (!fault && record->type == WIRE_CENSUS_END)
        keep_census(rpc);
    return fault;
}

/*
 * A Unix socket takes so few bytes whole or not at all. Returns false when it is full. Any other failure means that
 * the agent has gone, which reading finds out once it has taken the agent's last records.
 */
static bool send_command(struct agent_rpc *rpc, struct wire_command command)
{
    command.id = ++rpc->last_command;
    struct wire_buffer out = {.limit = WIRE_BODY_MAX};
    wire_encode(&out, NULL, &(struct wire_record){.type = WIRE_COMMAND, .command = command});
    if (out.overflowed)
        memory_exhausted();
    bool full = send(rpc->fd, out.bytes, out.length, MSG_NOSIGNAL) < 0 && errno == EAGAIN;
    wire_buffer_release(&out);
    return !full;
}

/* An agent takes commands in order, so the next census may be asked for at once. */
static void give_up(struct agent_rpc *rpc, struct pending *pending, enum agent_rpc_outcome outcome)
{
    if (pending == rpc->asked.pending)
        send_command(rpc, (struct wire_command){.verb = WIRE_CANCEL, .interval = -1, .rate = -1});
    finish(rpc, pending, outcome, NULL);
}

static void on_silence(int fd, short what, void *context)
{
    (void)fd, (void)what;
    struct pending *pending = context;
    give_up(pending->rpc, pending, AGENT_RPC_SILENT);
}

/* Returns NULL if it has called `done`. */
static struct pending *ask(struct agent_rpc *rpc, struct wire_command command, int patience_s, agent_rpc_done_fn *done,
                           void *context)
{
    if (!rpc) {
        done(context, AGENT_RPC_ENDED, NULL);
        return NULL;
    }
    if (rpc->pending_count >= COMMANDS_MAX || !send_command(rpc, command)) {
        done(context, AGENT_RPC_BUSY, NULL);
        return NULL;
    }
    struct pending *pending = memory_new(1, sizeof *pending);
    *pending = (struct pending){.rpc = rpc, .id = rpc->last_command, .done = done, .context = context};
    pending->deadline = evtimer_new(rpc->base, on_silence, pending);
    if (!pending->deadline || event_add(pending->deadline, &(struct timeval){.tv_sec = patience_s}) != 0)
        memory_exhausted();
    DL_APPEND(rpc->pending, pending);
    rpc->pending_count++;
    return pending;
}

void agent_rpc_command(struct agent_rpc *rpc, struct wire_command command, int patience_s, agent_rpc_done_fn *done,
                       void *context)
{
    ask(rpc, command, patience_s, done, context);
}

bool agent_rpc_has_census(const struct agent_rpc *rpc)
{
    return rpc && rpc->asked.pending;
}

void agent_rpc_cancel_unwanted(struct agent_rpc *rpc)
{
    if (agent_rpc_has_census(rpc) && rpc->asked.order.is_unwanted(rpc->asked.pending->context))
        give_up(rpc, rpc->asked.pending, AGENT_RPC_CANCELLED);
}

static void on_watch(int fd, short what, void *rpc)
{
    (void)fd, (void)what;
    agent_rpc_cancel_unwanted(rpc);
}

void agent_rpc_census(struct agent_rpc *rpc, struct agent_rpc_census order, agent_rpc_done_fn *done, void *context)
{
    struct wire_command command = {.verb = WIRE_CENSUS, .interval = -1, .rate = -1, .max_pause_ms = order.max_pause_ms};
    if (order.draw) {
        command.count = order.draw->asked_count;
        command.numbers = order.draw->asked;
    }
    struct pending *pending = ask(rpc, command, wire_census_seconds(order.max_pause_ms), done, context);
    if (!pending) {
        holders_draw_free(order.draw);
        return;
    }
    rpc->asked = (struct asked_census){pending, order, event_new(rpc->base, -1, EV_PERSIST, on_watch, rpc), false};
    if (!rpc->asked.watch || event_add(rpc->asked.watch, &(struct timeval){.tv_usec = WATCH_US}) != 0)
        memory_exhausted();
}
