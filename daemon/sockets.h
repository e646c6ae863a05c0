/* The socket folder: makes it, locks it, and listens in it. */
#ifndef DAEMON_SOCKETS_H
#define DAEMON_SOCKETS_H

#include "daemon/service.h"

#include <event2/listener.h>
#include <stdbool.h>

struct sockets {
    int folder;                              /* holds the lock */
    bool made_agents, made_control;          /* an inherited socket is never removed */
    struct evconnlistener *agents, *control; /* the caller frees them; they accept once they have a callback */
};

/* Logs why when it returns false. */
bool sockets_open(struct sockets *sockets, struct event_base *base, const char *dir, const struct inherited *inherited);

/* Removes the sockets that it made from the folder, and unlocks it. */
void sockets_remove(struct sockets *sockets);

#endif
