/* What the daemon takes from systemd and tells it. Without systemd, none of it has an effect. */
#ifndef DAEMON_SERVICE_H
#define DAEMON_SERVICE_H

#include <event2/event.h>
#include <stdbool.h>
#include <sys/un.h>

/* The listening sockets of socket activation. */
struct inherited {
    int agents, control;                  /* -1 for one that was not passed */
    char dir[sizeof(struct sockaddr_un)]; /* their folder; empty when there are none */
};

/* Logs why when it returns false. */
bool service_inherit(struct inherited *inherited);

void service_ready(void);
void service_reloading(void);
void service_stopping(void);

/* Feeds the watchdog while the loop turns. Returns an event to free, or NULL when there is no watchdog. */
struct event *service_watchdog(struct event_base *base);

#endif
