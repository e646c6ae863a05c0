/* The daemon's listeners: makes the socket folder, locks it and listens in it, and opens the port. */
#ifndef DAEMON_SOCKETS_H
#define DAEMON_SOCKETS_H

#include "daemon/conf/conf.h"
#include "daemon/service.h"

#include <event2/listener.h>
#include <stdbool.h>

struct sockets {
    int folder;                              /* holds the lock; -1 when both sockets are inherited */
    bool made_agents, made_control;          /* an inherited socket is never removed */
    struct evconnlistener *agents, *control; /* the caller frees them; they accept once they have a callback */
    struct evconnlistener *port;             /* likewise; NULL when it is off */
};

/* Logs why when it returns false. */
bool sockets_open(struct sockets *sockets, struct event_base *base, const struct conf *conf,
                  const struct inherited *inherited);

/* Frees the listeners, if nothing has taken them over, and does as sockets_remove. */
void sockets_abandon(struct sockets *sockets);

/* Removes the sockets that it made from the folder, and unlocks it. */
void sockets_remove(struct sockets *sockets);

#endif
