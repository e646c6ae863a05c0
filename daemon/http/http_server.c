#include "daemon/http/http_server.h"

#include "daemon/http/routes.h"
#include "profile/util/memory.h"

#include <stdlib.h>

enum {
    CHILDREN = 2,
    REQUEST_BYTES_MAX = 16 * 1024,
};

struct http_server {
    struct evhttp *http;
    struct request_host host;
};

static void on_request(struct evhttp_request *http, void *host)
{
    struct request request = {.host = host, .http = http};
    if (admission_begin(request.host->connections, http, &request.access))
        routes_serve(request);
}

struct http_server *http_server_new(struct evconnlistener *listener, struct registry *registry,
                                    const struct sessions *sessions, bool port)
{
    struct event_base *base = evconnlistener_get_base(listener);
    struct http_server *control = memory_new(1, sizeof *control);
    control->http = evhttp_new(base);
    if (!control->http || !evhttp_bind_listener(control->http, listener))
        memory_exhausted();
    control->host = (struct request_host){
        .base = base,
        .port = port,
        .registry = registry,
        .sessions = sessions,
        .pool = fork_pool_new(base, registry, CHILDREN),
        .brief_pool = port ? NULL : fork_pool_new(base, registry, CHILDREN),
        .connections = connections_new(control->http, registry->conf, port ? listener : NULL),
    };
    evhttp_set_max_headers_size(control->http, REQUEST_BYTES_MAX);
    evhttp_set_max_body_size(control->http, REQUEST_BYTES_MAX);
    evhttp_set_gencb(control->http, on_request, &control->host);
    return control;
}

void http_server_free(struct http_server *control)
{
    request_end_waits(&control->host);
    fork_pool_free(control->host.pool);
    if (control->host.brief_pool)
        fork_pool_free(control->host.brief_pool);
    evhttp_free(control->http);
    connections_free(control->host.connections);
    free(control);
}
