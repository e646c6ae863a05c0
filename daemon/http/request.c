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

/* A call, with what it is to do when an agent or a child is done. */
struct errand {
    struct call call;
    call_fn *next;
    call_json_fn *make;
    struct making making;
};

static struct errand *keep(struct errand errand)
{
    struct errand *kept = memory_new(1, sizeof *kept);
    *kept = errand;
    return kept;
}

static void on_refreshed(void *context, enum dialog_outcome outcome, const char *refusal)
{
    (void)outcome, (void)refusal;
    struct errand *errand = context;
    errand->next(&errand->call);
    free(errand);
}

void call_refresh(const struct call *call, call_fn *next)
{
    struct wire_command command = {.verb = WIRE_SYNC, .interval = -1, .rate = -1};
    dialog_command(call->jvm, command, REFRESH_PATIENCE_S, on_refreshed,
                   keep((struct errand){.call = *call, .next = next}));
}

static int write_errand(void *context, struct exporter_output output)
{
    const struct errand *errand = context;
    if (!errand->make)
        return errand->making.write(&errand->call, output);
    return json_dumpfd(errand->make(&errand->call), output.fd, 0) == 0 && write(output.fd, "\n", 1) == 1 ? 0 : EIO;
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
    const struct call *call = &errand->call;
    if (failure)
        reply_error(call->request, HTTP_INTERNAL, "the daemon could not write its answer: %s", failure);
    else if (errand->making.then)
        errand->making.then(call, fd);
    else
        callers_send_file(call->control->callers, call->request, fd, errand->making.type);
    end_export(errand);
}

static void submit(struct errand *errand)
{
    const struct call *call = &errand->call;
    struct exporter_order order = {
        .jvm = call->jvm, .no_profile = errand->make != NULL, .input = errand->making.input, .write = write_errand};
    if (exporter_submit(call->control->exporter, order, on_written, errand))
        return;
    reply_error(call->request, HTTP_SERVUNAVAIL, "the daemon has too many snapshots to write; try again shortly");
    end_export(errand);
}

void call_export(const struct call *call, struct making making)
{
    submit(keep((struct errand){.call = *call, .making = making}));
}

void call_answer_json(const struct call *call, call_json_fn *make)
{
    if (call->control->port)
        submit(keep((struct errand){.call = *call, .make = make, .making = {.type = REPLY_JSON}}));
    else
        reply_json(call->request, HTTP_OK, make(call));
}
