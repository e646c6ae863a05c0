/* The connections to the control socket, or to the port: who made each, how long it may stay, and what it may hold. */
#ifndef DAEMON_CALLERS_H
#define DAEMON_CALLERS_H

#include "daemon/access.h"
#include "daemon/conf.h"

#include <event2/http.h>
#include <event2/listener.h>

enum {
    CALLERS_WAIT_MAX_S = 600
};

struct callers;

/* Watches each connection that `http` accepts. `port` is its listener if that is the port's, else NULL. */
struct callers *callers_new(struct evhttp *http, const struct conf *conf, struct evconnlistener *port);

/* Free `http` first. */
void callers_free(struct callers *callers);

/* All of these answer the request when they refuse it. Every request starts with the first. */
bool callers_admit(struct callers *callers, struct evhttp_request *request, struct access *access);
bool callers_admit_export(struct callers *callers, struct evhttp_request *request);

/* Lets a request take `seconds` longer, and keep the file `fd` meanwhile. */
bool callers_admit_wait(struct callers *callers, struct evhttp_request *request, int seconds, int fd);

/* Sends a file as reply_file does, unless its user has left too much unread. */
void callers_send_file(struct callers *callers, struct evhttp_request *request, int fd, const char *type);

#endif
