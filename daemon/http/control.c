#include "daemon/http/control.h"

#include "daemon/http/pprof_routes.h"
#include "daemon/http/routes.h"
#include "profile/util/memory.h"

#include <stdlib.h>

enum {
    CHILDREN = 2,
    REQUEST_BYTES_MAX = 16 * 1024,
};

static void on_request(struct evhttp_request *request, void *context)
{
    struct call call = {.control = context, .request = request};
    if (callers_admit(call.control->callers, request, &call.access))
        routes_serve(call);
}

struct control *control_new(struct evconnlistener *listener, struct registry *registry, bool port)
{
    struct event_base *base = evconnlistener_get_base(listener);
    struct control *control = memory_new(1, sizeof *control);
    *control = (struct control){.base = base,
                                .http = evhttp_new(base),
                                .port = port,
                                .registry = registry,
                                .exporter = exporter_new(base, registry, CHILDREN)};
    if (!control->http || !evhttp_bind_listener(control->http, listener))
        memory_exhausted();
    control->callers = callers_new(control->http, registry->conf, port ? listener : NULL);
    evhttp_set_max_headers_size(control->http, REQUEST_BYTES_MAX);
    evhttp_set_max_body_size(control->http, REQUEST_BYTES_MAX);
    evhttp_set_gencb(control->http, on_request, control);
    return control;
}

void control_free(struct control *control)
{
    profiles_stop(control);
    exporter_free(control->exporter);
    evhttp_free(control->http);
    callers_free(control->callers);
    free(control);
}
