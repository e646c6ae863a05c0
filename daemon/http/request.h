/* A request from the moment that its route is known, and the ways in which a route may answer it. */
#ifndef DAEMON_HTTP_REQUEST_H
#define DAEMON_HTTP_REQUEST_H

#include "daemon/http/admission.h"
#include "daemon/state/fork_pool.h"

#include <jansson.h>

/* What serves one listener. */
struct control {
    struct event_base *base;
    struct evhttp *http;
    bool port;
    struct registry *registry;
    struct exporter *exporter;
    struct callers *callers;
    struct wait *waits; /* see profiles.c */
};

/* Plain data that is copied freely. Whoever holds the last copy must answer the request, once. */
struct call {
    struct control *control;
    struct evhttp_request *request;
    struct access access;
    struct jvm *jvm;        /* NULL for a call that is about all of them */
    bool by_id;             /* the query gave the JVM's id, and not its pid or name */
    int64_t interval, rate; /* -1 unless given */
    uint64_t max_pause_ms;  /* 0 unless given */
    bool pad, partial, allocations;
    int seconds;
    struct {
        int fd; /* a snapshot, or 0 */
        int64_t totals_since_ms;
    } before; /* the start of a difference */
};

typedef void call_fn(const struct call *call);

/* Returns a new value. */
typedef json_t *call_json_fn(const struct call *call);

/* What a child makes for a call. */
struct making {
    /* Runs in the child. Returns 0 or an errno. */
    int (*write)(const struct call *call, struct exporter_output output);
    const char *type; /* of the content */
    int input;        /* 0, or a file that the child gets too; it is closed afterwards */
    /* Gets the file until it returns, and must see to the answer. NULL sends the file. */
    void (*then)(const struct call *call, int fd);
};

/* Goes on with `next` once the JVM's agent has sent all that it has, or has been given a second to. */
void call_refresh(const struct call *call, call_fn *next);

void call_export(const struct call *call, struct making making);

/* Makes the JSON in a child for the port, and at once for the control socket, where `list` must never queue. */
void call_answer_json(const struct call *call, call_json_fn *make);

#endif
