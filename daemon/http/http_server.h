/* The HTTP server of one listener: the control socket, or the port. Each has its own connections and children. */
#ifndef DAEMON_HTTP_HTTP_SERVER_H
#define DAEMON_HTTP_HTTP_SERVER_H

#include "daemon/agents/sessions.h"

#include <event2/listener.h>

struct http_server;

/* Takes over the listener. The port asks for the token, and serves only the routes that read. */
struct http_server *http_server_new(struct evconnlistener *listener, struct registry *registry,
                                    const struct sessions *sessions, bool port);

/* No request may be waiting for an agent, so free the sessions first. */
void http_server_free(struct http_server *control);

#endif
