/* The agents' connections: accepts them within each user's limits, and hands their records to a feed or agent_rpc. */
#ifndef DAEMON_AGENTS_SESSIONS_H
#define DAEMON_AGENTS_SESSIONS_H

#include "daemon/agents/agent_rpc.h"

#include <event2/listener.h>

struct sessions;

/* Takes over the listener. */
struct sessions *sessions_new(struct evconnlistener *listener, struct registry *registry, struct archive *archive);

/* The way to a JVM's agent, until the loop next runs. NULL once the JVM has ended. */
struct agent_rpc *sessions_rpc(const struct sessions *sessions, const struct jvm *jvm);

/* Takes what the agents have sent already, and closes the connections that this ends. */
void sessions_drain(struct sessions *sessions);

/* Closes every connection. Commands that still wait get AGENT_RPC_ENDED. */
void sessions_free(struct sessions *sessions);

#endif
