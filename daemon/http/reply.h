/* Answers to HTTP requests. Each ends its request, also when the client has hung up. */
#ifndef DAEMON_HTTP_REPLY_H
#define DAEMON_HTTP_REPLY_H

#include <event2/http.h>
#include <jansson.h>
#include <stdbool.h>

#define REPLY_BYTES "application/octet-stream"
#define REPLY_JSON "application/json"
#define REPLY_TEXT "text/plain; charset=utf-8"

/* Those that libevent has no name for. */
enum {
    REPLY_UNAUTHORIZED = 401,
    REPLY_FORBIDDEN = 403,
    REPLY_CONFLICT = 409,
    REPLY_GATEWAY_TIMEOUT = 504,
};

/* Whether the client has closed its side of the connection. The request needs an answer all the same. */
bool reply_is_unwanted(struct evhttp_request *request);

/* Sends what is in the request's output buffer, or for HEAD only its length. */
void reply_send(struct evhttp_request *request, int status, const char *type);

/* Takes over `body`. */
void reply_json(struct evhttp_request *request, int status, json_t *body);

/* Sends {"error": "..."}, or under /debug/pprof/ the plain text that pprof shows to its user. */
void reply_error(struct evhttp_request *request, int status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Sends the whole file, and leaves `fd` open. */
void reply_file(struct evhttp_request *request, int fd, const char *type);

#endif
