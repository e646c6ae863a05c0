/* The connections to the control socket: who made each, how long it may stay, and each user's share of them. */
#ifndef DAEMON_CALLERS_H
#define DAEMON_CALLERS_H

#include "daemon/access.h"
#include "daemon/conf.h"

#include <event2/http.h>

struct callers;

/* Watches each connection that `http` accepts. */
struct callers *callers_new(struct evhttp *http, const struct conf *conf);

/* Free `http` first. */
void callers_free(struct callers *callers);

/* These three answer the request when they refuse it. Every request starts with the first. */
bool callers_admit(struct callers *callers, struct evhttp_request *request, struct access *access);
bool callers_admit_snapshot(struct callers *callers, struct evhttp_request *request);

/* Sends a snapshot as reply_file does, unless its user has left too much unread. */
void callers_send_snapshot(struct callers *callers, struct evhttp_request *request, int fd);

#endif
