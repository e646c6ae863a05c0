#include "daemon/http/control.h"

#include "daemon/http/pprof_routes.h"
#include "daemon/http/routes.h"
#include "profile/util/memory.h"

#include <stdlib.h>

enum {
    CHILDREN = 2,
    REQUEST_BYTES_MAX = 16 * 1024,
};

static void on_request(struct evhttp_request *http, void *context)
{
    struct request request = {.control = context, .http = http};
    if (admission_begin(request.control->connections, http, &request.access))
        routes_serve(request);
}

struct control *control_new(struct evconnlistener *listener, struct registry *registry, bool port)
{
    struct event_base *base = evconnlistener_get_base(listener);
    struct control *control = memory_new(1, sizeof *control);
    *control = (struct control){.base = base,
                                .http = evhttp_new(base),
                                .port = port,
                                .registry = registry,
                                .pool = fork_pool_new(base, registry, CHILDREN)};
    if (!control->http || !evhttp_bind_listener(control->http, listener))
        memory_exhausted();
    control->connections = connections_new(control->http, registry->conf, port ? listener : NULL);
    evhttp_set_max_headers_size(control->http, REQUEST_BYTES_MAX);
    evhttp_set_max_body_size(control->http, REQUEST_BYTES_MAX);
    evhttp_set_gencb(control->http, on_request, control);
    return control;
}

void control_free(struct control *control)
{
    pprof_routes_stop(control);
    fork_pool_free(control->pool);
    evhttp_free(control->http);
    connections_free(control->connections);
    free(control);
}
