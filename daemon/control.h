/* The control API: HTTP routes that show the JVMs and command their agents. docs/daemon.md describes them. */
#ifndef DAEMON_CONTROL_H
#define DAEMON_CONTROL_H

#include "daemon/registry.h"

#include <event2/listener.h>

struct control;

/* Takes over the listener. */
struct control *control_new(struct evconnlistener *listener, struct registry *registry);

/* No request may be waiting for an agent, so free the sessions first. */
void control_free(struct control *control);

#endif
