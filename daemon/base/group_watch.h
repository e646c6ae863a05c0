/* Keeps the id of the group that sees every JVM at hand, since the name service may take seconds to tell it. */
#ifndef DAEMON_BASE_GROUP_WATCH_H
#define DAEMON_BASE_GROUP_WATCH_H

#include <event2/event.h>
#include <stdbool.h>
#include <sys/types.h>

/* Looks the group up now, and then once a minute beside the loop. `name` must last, and may change. */
void group_watch_start(struct event_base *base, const char *name);
void group_watch_stop(void);

/* Begins a lookup now. */
void group_watch_refresh(void);

/* False if there is no such group, or it has not been looked up yet. */
bool group_watch_id(const char *name, gid_t *id);

#endif
