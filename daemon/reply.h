/* Answers to HTTP requests. Each ends its request, also when the client has hung up. */
#ifndef DAEMON_REPLY_H
#define DAEMON_REPLY_H

#include <event2/http.h>
#include <jansson.h>

/* Those that libevent has no name for. */
enum {
    REPLY_CONFLICT = 409,
    REPLY_GATEWAY_TIMEOUT = 504,
};

/* Takes over `body`. */
void reply_json(struct evhttp_request *request, int status, json_t *body);

/* Sends {"error": "..."}. */
void reply_error(struct evhttp_request *request, int status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Sends the whole file, and leaves `fd` open. */
void reply_file(struct evhttp_request *request, int fd);

#endif
