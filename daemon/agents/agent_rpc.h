/* The commands that one agent has been sent, and its answers. */
#ifndef DAEMON_AGENTS_AGENT_RPC_H
#define DAEMON_AGENTS_AGENT_RPC_H

#include "daemon/state/registry.h"
#include "daemon/store/holders_query.h"

#include <event2/event.h>

enum dialog_outcome {
    DIALOG_DONE,
    DIALOG_REFUSED, /* by the agent */
    DIALOG_ENDED,   /* the JVM had ended, or did before it answered */
    DIALOG_BUSY,    /* it has too many commands to answer, so this one was not sent */
    DIALOG_SILENT,  /* no answer in time */
};

/* `refusal` holds the agent's words for DIALOG_REFUSED, until the function returns. */
typedef void dialog_done_fn(void *context, enum dialog_outcome outcome, const char *refusal);

/* Sets the JVM's `dialog`, which sends to `fd`. The socket stays the caller's. */
void dialog_open(struct registry *registry, struct jvm *jvm, struct event_base *base, int fd);

/* Clears it again. Commands that still wait get DIALOG_ENDED. */
void dialog_close(struct jvm *jvm);

/* Takes a REPLY, a CHAIN or a WALK. Returns NULL, or a static phrase that says why the agent can't be trusted. */
const char *dialog_take(struct jvm *jvm, const struct wire_record *record);

/* Calls `done` exactly once, perhaps before it returns. Fills in the command's id. */
void dialog_command(struct jvm *jvm, struct wire_command command, int patience_s, dialog_done_fn *done, void *context);

/* Whether its agent has yet to answer a search, even one that nobody waits for any more. */
bool dialog_is_searching(const struct jvm *jvm);

/*
 * As dialog_command, for a JVM that is not searching. Takes over the search. Its result goes to the JVM's profile,
 * also when it comes late, unless it is partial and the profile has a complete one: then it is the JVM's `partial`.
 */
void dialog_search(struct jvm *jvm, struct search *search, uint64_t max_pause_ms, dialog_done_fn *done, void *context);

#endif
