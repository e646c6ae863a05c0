/* One agent's connection: reads its records, and hands each to the feed or to agent_rpc. */
#ifndef DAEMON_AGENTS_SESSION_H
#define DAEMON_AGENTS_SESSION_H

#include "daemon/base/throttle.h"
#include "daemon/state/registry.h"
#include "daemon/store/feed.h"
#include "wire/decode.h"
#include "wire/encode.h"

#include <event2/listener.h>

enum {
    SESSION_READ_SIZE = 64 * 1024 /* at a turn, so that no agent keeps the others waiting */
};

/* What all connections share. sessions.c owns it. */
struct sessions {
    struct evconnlistener *listener;
    struct registry *registry;
    struct session *list;
    struct throttle lines;   /* by reason */
    struct throttle returns; /* by agent id: the lines about reconnections */
    struct throttle barred;  /* by agent id: those that were dropped for their size */
    struct wire_lists lists;
};

struct session {
    struct session *prev, *next;
    struct sessions *all;
    int fd;
    struct ucred peer;
    struct event *readable, *deadline;
    struct wire_buffer input;
    struct wire_decoder decoder;
    struct jvm *jvm; /* NULL before the greeting */
    struct feed feed;
    size_t checked_bytes; /* its size when its user's share was last checked */
    bool said_goodbye, barred;
    bool waiting;      /* it is not read until its JVM's incident has had its turn */
    bool resumed;      /* after that, its input may have whole records */
    bool quiet;        /* its JVM reconnects too often to be logged each time */
    const char *fault; /* why it is being dropped; static */
};

/* Adds a session, which takes over the socket. `on_readable` gets it as its context. */
void session_open(struct sessions *all, int fd, struct ucred peer, event_callback_fn on_readable);

/* Reads once, unless it is `waiting`. Returns false when the session is over; the kernel reports the end only after the
 * last byte. */
bool session_receive(struct session *session);

/* Ends its JVM, logs why, and frees the session. */
void session_close(struct sessions *all, struct session *session);

/* Logs a refused or dropped connection, `burst` times at once for each user and reason. `why` is static. */
void session_warn(struct sessions *all, const struct ucred *peer, const char *what, const char *why, uint64_t burst);

#endif
