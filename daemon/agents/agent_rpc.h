/* The commands that one agent has been sent, and its answers. */
#ifndef DAEMON_AGENTS_AGENT_RPC_H
#define DAEMON_AGENTS_AGENT_RPC_H

#include "daemon/state/archive.h"
#include "daemon/store/holders_query.h"

#include <event2/event.h>

enum agent_rpc_outcome {
    AGENT_RPC_DONE,
    AGENT_RPC_REFUSED, /* by the agent */
    AGENT_RPC_ENDED,   /* the JVM had ended, or did before it answered */
    AGENT_RPC_BUSY,    /* it has too many commands to answer, so this one was not sent */
    AGENT_RPC_SILENT,  /* no answer in time */
};

/* `refusal` holds the agent's words for AGENT_RPC_REFUSED, until the function returns. */
typedef void agent_rpc_done_fn(void *context, enum agent_rpc_outcome outcome, const char *refusal);

struct agent_rpc;

/* Sends to `fd`, which stays the caller's. */
struct agent_rpc *agent_rpc_new(struct archive *archive, struct jvm *jvm, struct event_base *base, int fd);

/* Commands that still wait get AGENT_RPC_ENDED. */
void agent_rpc_free(struct agent_rpc *rpc);

/* Takes a REPLY, a CHAIN or a WALK. Returns NULL, or a static phrase that says why the agent can't be trusted. */
const char *agent_rpc_take(struct agent_rpc *rpc, const struct wire_record *record);

/* From here on, `rpc` is NULL for a JVM that has ended. */

/* Calls `done` exactly once, perhaps before it returns. Fills in the command's id. */
void agent_rpc_command(struct agent_rpc *rpc, struct wire_command command, int patience_s, agent_rpc_done_fn *done,
                       void *context);

/* Whether its agent has yet to answer a search, even one that nobody waits for any more. */
bool agent_rpc_is_searching(const struct agent_rpc *rpc);

/*
 * As agent_rpc_command, for a JVM that is not searching. Takes over the search. Its result goes to the JVM's profile,
 * also when it comes late, unless it is partial and the profile has a complete one: then it is the JVM's `partial`.
 */
void agent_rpc_search(struct agent_rpc *rpc, struct holders_query *query, uint64_t max_pause_ms,
                      agent_rpc_done_fn *done, void *context);

#endif
