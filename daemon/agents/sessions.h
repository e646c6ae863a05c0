/* The agents' socket: accepts their connections, and keeps each user's within the limits. */
#ifndef DAEMON_AGENTS_SESSIONS_H
#define DAEMON_AGENTS_SESSIONS_H

#include "daemon/state/registry.h"

#include <event2/listener.h>

struct sessions;

/* Takes over the listener. */
struct sessions *sessions_new(struct evconnlistener *listener, struct registry *registry);

/* Takes what the agents have sent already, and closes the connections that this ends. */
void sessions_drain(struct sessions *sessions);

/* Closes every connection. Commands that still wait get AGENT_RPC_ENDED. */
void sessions_free(struct sessions *sessions);

#endif
