/* Which requests of a connection are served: the port's token, and how many children and bytes they may hold. */
#ifndef DAEMON_HTTP_ADMISSION_H
#define DAEMON_HTTP_ADMISSION_H

#include "daemon/http/connections.h"

/* All of these answer the request when they refuse it. Every request starts with the first. */
bool admission_begin(struct connections *connections, struct evhttp_request *request, struct access *access);
bool admission_export(struct connections *connections, struct evhttp_request *request);

/* Lets a request take `seconds` longer. */
bool admission_delay(struct connections *connections, struct evhttp_request *request, int seconds);

/* Lets a request take `seconds` longer, and keep the file `fd` meanwhile. */
bool admission_wait(struct connections *connections, struct evhttp_request *request, int seconds, int fd);

/* Sends a file as reply_file does, unless its user has left too much unread. */
void admission_send_file(struct connections *connections, struct evhttp_request *request, int fd, const char *type);

#endif
