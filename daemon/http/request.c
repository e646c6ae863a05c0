#include "daemon/http/request.h"

#include "daemon/agents/agent_rpc.h"
#include "daemon/http/reply.h"
#include "profile/util/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    REFRESH_PATIENCE_S = 1
};

/* A request, with what it is to do when an agent or a child is done. */
struct errand {
    struct request request;
    request_fn *next;
    request_json_fn *make;
    struct request_making making;
};

static struct errand *keep(struct errand errand)
{
    struct errand *kept = memory_new(1, sizeof *kept);
    *kept = errand;
    return kept;
}

static void on_refreshed(void *context, enum agent_rpc_outcome outcome, const char *refusal)
{
    (void)outcome, (void)refusal;
    struct errand *errand = context;
    errand->next(&errand->request);
    free(errand);
}

void request_refresh(const struct request *request, request_fn *next)
{
    struct wire_command command = {.verb = WIRE_SYNC, .interval = -1, .rate = -1};
    agent_rpc_command(request->jvm, command, REFRESH_PATIENCE_S, on_refreshed,
                      keep((struct errand){.request = *request, .next = next}));
}

static int write_errand(void *context, struct fork_pool_output output)
{
    const struct errand *errand = context;
    if (!errand->make)
        return errand->making.write(&errand->request, output);
    return json_dumpfd(errand->make(&errand->request), output.fd, 0) == 0 && write(output.fd, "\n", 1) == 1 ? 0 : EIO;
}

static void end_export(struct errand *errand)
{
    if (errand->making.input)
        close(errand->making.input);
    free(errand);
}

static void on_written(void *context, const char *failure, int fd)
{
    struct errand *errand = context;
    const struct request *request = &errand->request;
    if (failure)
        reply_error(request->http, HTTP_INTERNAL, "the daemon could not write its answer: %s", failure);
    else if (errand->making.then)
        errand->making.then(request, fd);
    else
        admission_send_file(request->control->connections, request->http, fd, errand->making.type);
    end_export(errand);
}

static void submit(struct errand *errand)
{
    const struct request *request = &errand->request;
    struct fork_pool_order order = {
        .jvm = request->jvm, .no_profile = errand->make != NULL, .input = errand->making.input, .write = write_errand};
    if (fork_pool_submit(request->control->pool, order, on_written, errand))
        return;
    reply_error(request->http, HTTP_SERVUNAVAIL, "the daemon has too many snapshots to write; try again shortly");
    end_export(errand);
}

void request_export(const struct request *request, struct request_making making)
{
    submit(keep((struct errand){.request = *request, .making = making}));
}

void request_answer_json(const struct request *request, request_json_fn *make)
{
    if (request->control->port)
        submit(keep((struct errand){.request = *request, .make = make, .making = {.type = REPLY_JSON}}));
    else
        reply_json(request->http, HTTP_OK, make(request));
}
