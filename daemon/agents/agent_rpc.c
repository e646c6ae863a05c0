#include "daemon/agents/agent_rpc.h"

#include "daemon/state/archive.h"
#include "profile/util/memory.h"
#include "profile/util/text.h"
#include "wire/encode.h"
#include "wire/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <utlist.h>

enum {
    COMMANDS_MAX = 64 /* unanswered */
};

/* A command that has not been answered. */
struct pending {
    struct pending *prev, *next;
    struct dialog *dialog;
    uint64_t id;
    struct event *deadline;
    dialog_done_fn *done;
    void *context;
};

struct dialog {
    struct registry *registry;
    struct event_base *base;
    int fd;
    struct pending *pending;
    size_t pending_count;
    uint64_t last_command;
    struct search *search; /* the one that has not been answered, or NULL */
    uint64_t search_command;
};

void dialog_open(struct registry *registry, struct jvm *jvm, struct event_base *base, int fd)
{
    jvm->dialog = memory_new(1, sizeof *jvm->dialog);
    *jvm->dialog = (struct dialog){.registry = registry, .base = base, .fd = fd};
}

static void finish(struct dialog *dialog, struct pending *pending, enum dialog_outcome outcome, const char *refusal)
{
    DL_DELETE(dialog->pending, pending);
    dialog->pending_count--;
    event_free(pending->deadline);
    pending->done(pending->context, outcome, refusal);
    free(pending);
}

void dialog_close(struct jvm *jvm)
{
    struct dialog *dialog = jvm->dialog;
    jvm->dialog = NULL;
    while (dialog->pending)
        finish(dialog, dialog->pending, DIALOG_ENDED, NULL);
    search_free(dialog->search);
    free(dialog);
}

/* A reply that comes too late has nobody waiting for it. */
static void answer(struct dialog *dialog, uint64_t id, enum dialog_outcome outcome, const char *refusal)
{
    struct pending *pending = NULL;
    DL_SEARCH_SCALAR(dialog->pending, pending, id, id);
    if (pending)
        finish(dialog, pending, outcome, refusal);
}

/* Returns false if the agent has not said how the search ended. */
static bool keep_result(struct jvm *jvm)
{
    struct profile *profile = jvm->store->profile;
    struct holders *holders = search_finish(jvm->dialog->search, profile->facts.time_ms);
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
    archive_save(jvm->dialog->registry, jvm); /* it cost pauses, so it waits for no interval */
    return true;
}

static const char *take_reply(struct jvm *jvm, const struct wire_reply *reply)
{
    struct dialog *dialog = jvm->dialog;
    bool refused = reply->error.length > 0;
    if (dialog->search && reply->id >= dialog->search_command) {
        /* An agent answers in order, so a reply to a later command means that the search's own was lost. */
        bool lost = reply->id > dialog->search_command;
        if (!lost && !refused && !keep_result(jvm))
            return "it answered a search without saying how that ended";
        search_free(dialog->search);
        dialog->search = NULL;
        if (lost)
            answer(dialog, dialog->search_command, DIALOG_REFUSED, "its answer to the search was lost; ask again");
    }
    char refusal[WIRE_TEXT_MAX + 1];
    text_clean(refusal, sizeof refusal, reply->error.bytes, reply->error.length);
    answer(dialog, reply->id, refused ? DIALOG_REFUSED : DIALOG_DONE, refusal);
    return NULL;
}

const char *dialog_take(struct jvm *jvm, const struct wire_record *record)
{
    if (record->type == WIRE_REPLY)
        return take_reply(jvm, &record->reply);
    return jvm->dialog->search ? search_take(jvm->dialog->search, record) : "it answers a search that nobody asked for";
}

static void on_silence(int fd, short what, void *context)
{
    (void)fd, (void)what;
    struct pending *pending = context;
    finish(pending->dialog, pending, DIALOG_SILENT, NULL);
}

/*
 * A Unix socket takes so few bytes whole or not at all. Returns false when it is full. Any other failure means that
 * the agent has gone, which reading finds out once it has taken the agent's last records.
 */
static bool send_command(struct dialog *dialog, struct wire_command command)
{
    struct wire_buffer out = {.limit = WIRE_BODY_MAX};
    wire_encode(&out, NULL, &(struct wire_record){.type = WIRE_COMMAND, .command = command});
    if (out.overflowed)
        memory_exhausted();
    bool full = send(dialog->fd, out.bytes, out.length, MSG_NOSIGNAL) < 0 && errno == EAGAIN;
    wire_buffer_release(&out);
    return !full;
}

/* Returns false if it has called `done`. */
static bool ask(struct dialog *dialog, struct wire_command command, int patience_s, dialog_done_fn *done, void *context)
{
    if (!dialog) {
        done(context, DIALOG_ENDED, NULL);
        return false;
    }
    command.id = ++dialog->last_command;
    if (dialog->pending_count >= COMMANDS_MAX || !send_command(dialog, command)) {
        done(context, DIALOG_BUSY, NULL);
        return false;
    }
    struct pending *pending = memory_new(1, sizeof *pending);
    *pending = (struct pending){.dialog = dialog, .id = command.id, .done = done, .context = context};
    pending->deadline = evtimer_new(dialog->base, on_silence, pending);
    if (!pending->deadline || event_add(pending->deadline, &(struct timeval){.tv_sec = patience_s}) != 0)
        memory_exhausted();
    DL_APPEND(dialog->pending, pending);
    dialog->pending_count++;
    return true;
}

void dialog_command(struct jvm *jvm, struct wire_command command, int patience_s, dialog_done_fn *done, void *context)
{
    ask(jvm->dialog, command, patience_s, done, context);
}

bool dialog_is_searching(const struct jvm *jvm)
{
    return jvm->dialog && jvm->dialog->search;
}

void dialog_search(struct jvm *jvm, struct search *search, uint64_t max_pause_ms, dialog_done_fn *done, void *context)
{
    struct dialog *dialog = jvm->dialog;
    if (ask(dialog, search_command(search, max_pause_ms), wire_search_seconds(max_pause_ms), done, context)) {
        dialog->search = search;
        dialog->search_command = dialog->last_command;
    } else {
        search_free(search);
    }
}
