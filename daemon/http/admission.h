/* Which requests of a caller are served: the port's token, and how many children and bytes they may hold. */
#ifndef DAEMON_HTTP_ADMISSION_H
#define DAEMON_HTTP_ADMISSION_H

#include "daemon/http/connections.h"

/* All of these answer the request when they refuse it. Every request starts with the first. */
bool callers_admit(struct callers *callers, struct evhttp_request *request, struct access *access);
bool callers_admit_export(struct callers *callers, struct evhttp_request *request);

/* Lets a request take `seconds` longer. */
bool callers_admit_delay(struct callers *callers, struct evhttp_request *request, int seconds);

/* Lets a request take `seconds` longer, and keep the file `fd` meanwhile. */
bool callers_admit_wait(struct callers *callers, struct evhttp_request *request, int seconds, int fd);

/* Sends a file as reply_file does, unless its user has left too much unread. */
void callers_send_file(struct callers *callers, struct evhttp_request *request, int fd, const char *type);

#endif
