/* The commands that one agent has been sent, and its answers, the censuses among them. */
#ifndef DAEMON_AGENTS_AGENT_RPC_H
#define DAEMON_AGENTS_AGENT_RPC_H

#include "daemon/state/archive.h"
#include "profile/holders/holders_draw.h"

#include <event2/event.h>

enum agent_rpc_outcome {
    AGENT_RPC_DONE,
    AGENT_RPC_REFUSED,   /* by the agent */
    AGENT_RPC_ENDED,     /* the JVM had ended, or did before it answered */
    AGENT_RPC_BUSY,      /* it has too many commands to answer, so this one was not sent */
    AGENT_RPC_SILENT,    /* no answer in time */
    AGENT_RPC_CANCELLED, /* a census that was no longer wanted */
};

/* `refusal` holds the agent's words for AGENT_RPC_REFUSED, until the function returns. */
typedef void agent_rpc_done_fn(void *context, enum agent_rpc_outcome outcome, const char *refusal);

struct agent_rpc;

/* Sends to `fd`, which stays the caller's. */
struct agent_rpc *agent_rpc_new(struct archive *archive, struct jvm *jvm, struct event_base *base, int fd);

/* Commands that still wait get AGENT_RPC_ENDED. */
void agent_rpc_free(struct agent_rpc *rpc);

/* The memory that a census holds while it is under way. */
size_t agent_rpc_measure(const struct agent_rpc *rpc);

/* Whether a record is for agent_rpc_take: a REPLY, or a part of a census, which may also come unasked. */
bool agent_rpc_wants(enum wire_type type);

/* Returns NULL, or a static phrase that says why the agent can't be trusted. */
const char *agent_rpc_take(struct agent_rpc *rpc, const struct wire_record *record);

/* From here on, `rpc` is NULL for a JVM that has ended. */

/* Calls `done` exactly once, perhaps before it returns. Fills in the command's id. */
void agent_rpc_command(struct agent_rpc *rpc, struct wire_command command, int patience_s, agent_rpc_done_fn *done,
                       void *context);

struct agent_rpc_census {
    uint64_t max_pause_ms;              /* as in the command */
    struct holders_draw *draw;          /* for a search for holders, else NULL; it is taken over */
    bool (*is_unwanted)(void *context); /* called ten times a second; true cancels the census */
    int64_t *time_ms;                   /* gets the census's time before AGENT_RPC_DONE */
};

/* As agent_rpc_command, for a JVM that has no census under way. The result goes to the JVM's profile. */
void agent_rpc_census(struct agent_rpc *rpc, struct agent_rpc_census order, agent_rpc_done_fn *done, void *context);

/* Whether someone waits for a census of its agent. */
bool agent_rpc_has_census(const struct agent_rpc *rpc);

/* Asks that census's `is_unwanted` now, ahead of its time. */
void agent_rpc_cancel_unwanted(struct agent_rpc *rpc);

#endif
