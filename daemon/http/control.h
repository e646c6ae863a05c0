/* The HTTP server of one listener: the control socket, or the port. Each has its own connections and children. */
#ifndef DAEMON_HTTP_CONTROL_H
#define DAEMON_HTTP_CONTROL_H

#include "daemon/agents/sessions.h"

#include <event2/listener.h>

struct control;

/* Takes over the listener. The port asks for the token, and serves only the routes that read. */
struct control *control_new(struct evconnlistener *listener, struct registry *registry, const struct sessions *sessions,
                            bool port);

/* No request may be waiting for an agent, so free the sessions first. */
void control_free(struct control *control);

#endif
