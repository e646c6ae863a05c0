/* The connections of agents: reads their records, and sends them commands. */
#ifndef DAEMON_SESSION_H
#define DAEMON_SESSION_H

#include "daemon/registry.h"
#include "daemon/search.h"

#include <event2/listener.h>

enum session_outcome {
    SESSION_DONE,
    SESSION_REFUSED, /* by the agent */
    SESSION_ENDED,   /* the JVM had ended, or did before it answered */
    SESSION_BUSY,    /* it has too many commands to answer, so this one was not sent */
    SESSION_SILENT,  /* no answer in time */
};

/* `refusal` holds the agent's words for SESSION_REFUSED, until the function returns. */
typedef void session_done_fn(void *context, enum session_outcome outcome, const char *refusal);

struct sessions;

/* Takes over the listener. */
struct sessions *sessions_new(struct evconnlistener *listener, struct registry *registry);

/* Takes what the agents have sent already, and closes the connections that this ends. */
void sessions_drain(struct sessions *sessions);

/* Closes every connection. Commands that still wait get SESSION_ENDED. */
void sessions_free(struct sessions *sessions);

/* Calls `done` exactly once, perhaps before it returns. Fills in the command's id. */
void session_command(struct jvm *jvm, struct wire_command command, int patience_s, session_done_fn *done,
                     void *context);

/* Whether its agent has yet to answer a search, even one that nobody waits for any more. */
bool session_is_searching(const struct jvm *jvm);

/*
 * As session_command, for a JVM that is not searching. Takes over the search. Its result goes to the JVM's profile,
 * also when it comes late.
 */
void session_search(struct jvm *jvm, struct search *search, uint64_t max_pause_ms, session_done_fn *done,
                    void *context);

#endif
