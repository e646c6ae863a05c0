#include "daemon/http/request.h"

#include "daemon/http/reply.h"
#include "profile/util/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <utlist.h>

enum {
    REFRESH_PATIENCE_S = 1,
    LOOP_ROWS_MAX = 50000, /* samples and origins that the loop sums up itself, in a few milliseconds */
    ROWS_PER_JVM = 500,    /* what making its JSON costs as much as */
};

/* A request, with what it is to do when an agent or a child is done. */
struct errand {
    struct request request;
    request_fn *next;
    request_json_fn *make;
    struct request_making making;
};

struct request_wait {
    struct request_wait *prev, *next;
    struct request request; /* its seconds count down */
    request_fn *then;
    struct event *tick;
};

struct agent_rpc *request_rpc(const struct request *request)
{
    return sessions_rpc(request->host->sessions, request->jvm);
}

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
    agent_rpc_command(request_rpc(request), command, REFRESH_PATIENCE_S, on_refreshed,
                      keep((struct errand){.request = *request, .next = next}));
}

/* With a `failure`, answers that. */
static void end_wait(struct request_host *host, struct request_wait *wait, const char *failure)
{
    const struct request *request = &wait->request;
    DL_DELETE(host->waits, wait);
    if (failure)
        reply_error(request->http, HTTP_SERVUNAVAIL, "%s", failure);
    if (failure || !admission_export(host->connections, request->http))
        close(request->before.fd);
    else
        request_refresh(request, wait->then);
    request->jvm->holds--;
    event_free(wait->tick);
    free(wait);
}

static void on_tick(int fd, short what, void *context)
{
    (void)fd, (void)what;
    struct request_wait *wait = context;
    if (reply_is_unwanted(wait->request.http))
        end_wait(wait->request.host, wait, "the client closed its side of the connection before the time was up");
    else if (--wait->request.seconds == 0 || wait->request.jvm->ended)
        end_wait(wait->request.host, wait, NULL);
}

void request_wait(const struct request *request, int fd, request_fn *next)
{
    struct request_host *host = request->host;
    if (!admission_wait(host->connections, request->http, request->seconds, fd))
        return;
    int kept = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (kept < 0) {
        reply_error(request->http, HTTP_SERVUNAVAIL, "the daemon can't keep the first profile: %s", strerror(errno));
        return;
    }
    struct request_wait *wait = memory_new(1, sizeof *wait);
    wait->request = *request;
    wait->then = next;
    wait->request.before.fd = kept;
    wait->tick = event_new(host->base, -1, EV_PERSIST, on_tick, wait);
    if (!wait->tick || event_add(wait->tick, &(struct timeval){.tv_sec = 1}) != 0)
        memory_exhausted();
    request->jvm->holds++;
    DL_APPEND(host->waits, wait);
}

void request_end_waits(struct request_host *host)
{
    while (host->waits)
        end_wait(host, host->waits, "the daemon is stopping");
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
        admission_send_file(request->host->connections, request->http, fd, errand->making.type);
    end_export(errand);
}

static void submit(struct errand *errand)
{
    const struct request *request = &errand->request;
    struct fork_pool_order order = {
        .jvm = request->jvm, .no_profile = errand->make != NULL, .input = errand->making.input, .write = write_errand};
    const struct request_host *host = request->host;
    if (fork_pool_submit(errand->make && host->brief_pool ? host->brief_pool : host->pool, order, on_written, errand))
        return;
    reply_error(request->http, HTTP_SERVUNAVAIL, "the daemon has too many snapshots to write; try again shortly");
    end_export(errand);
}

void request_export(const struct request *request, struct request_making making)
{
    submit(keep((struct errand){.request = *request, .making = making}));
}

static bool is_much_work(const struct request *request)
{
    size_t rows = 0;
    for (const struct jvm *jvm = request->host->registry->jvms; jvm; jvm = jvm->next) {
        if (request->jvm && jvm != request->jvm)
            continue;
        const struct profile *profile = jvm->store ? jvm->store->profile : NULL;
        rows += ROWS_PER_JVM + (profile ? profile->samples.count + profile->origin_keys.count : 0);
    }
    return rows > LOOP_ROWS_MAX;
}

void request_answer_json(const struct request *request, request_json_fn *make)
{
    if (request->host->port || is_much_work(request))
        submit(keep((struct errand){.request = *request, .make = make, .making = {.type = REPLY_JSON}}));
    else
        reply_json(request->http, HTTP_OK, make(request));
}
