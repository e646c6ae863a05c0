/*
 * A difference takes two children. The first writes a snapshot, which is all that the request holds while it waits. The
 * second reads that back, and subtracts it.
 */
#include "daemon/http/pprof_routes.h"

#include "daemon/http/reply.h"
#include "daemon/http/views.h"
#include "profile/formats/pprof.h"
#include "profile/util/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <utlist.h>

struct wait {
    struct wait *prev, *next;
    struct request request; /* its seconds count down */
    struct event *tick;
};

static int write_pprof(const struct request *request, struct fork_pool_output output)
{
    struct profile *before = NULL;
    if (output.input) {
        char *error = NULL;
        before = lseek(output.input, 0, SEEK_SET) == 0 ? snapshot_read(output.input, &error) : NULL;
        free(error);
        if (!before)
            return EIO;
    }
    struct pprof_options options = {.allocations = request->allocations, .for_collector = true, .before = before};
    int error = pprof_write(output.profile, output.fd, options);
    profile_free(before);
    return error;
}

static void export_pprof(const struct request *request)
{
    request_export(request,
                   (struct request_making){.write = write_pprof, .type = REPLY_BYTES, .input = request->before.fd});
}

static void export_difference(const struct request *request)
{
    if (request->jvm->facts->totals_since_ms == request->before.totals_since_ms) {
        export_pprof(request);
        return;
    }
    reply_error(request->http, REPLY_CONFLICT, "the JVM's totals were reset meanwhile; ask again");
    close(request->before.fd);
}

/* With a `failure`, answers that. */
static void end_wait(struct control *control, struct wait *wait, const char *failure)
{
    const struct request *request = &wait->request;
    DL_DELETE(control->waits, wait);
    if (failure)
        reply_error(request->http, HTTP_SERVUNAVAIL, "%s", failure);
    if (failure || !admission_export(control->connections, request->http))
        close(request->before.fd);
    else
        request_refresh(request, export_difference);
    request->jvm->holds--;
    event_free(wait->tick);
    free(wait);
}

static void on_tick(int fd, short what, void *context)
{
    (void)fd, (void)what;
    struct wait *wait = context;
    if (reply_is_unwanted(wait->request.http))
        end_wait(wait->request.control, wait, "the client closed its side of the connection before the time was up");
    else if (--wait->request.seconds == 0 || wait->request.jvm->ended)
        end_wait(wait->request.control, wait, NULL);
}

static void begin_wait(const struct request *request, int fd)
{
    struct control *control = request->control;
    if (!admission_wait(control->connections, request->http, request->seconds, fd))
        return;
    int kept = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (kept < 0) {
        reply_error(request->http, HTTP_SERVUNAVAIL, "the daemon can't keep the first profile: %s", strerror(errno));
        return;
    }
    struct wait *wait = memory_new(1, sizeof *wait);
    wait->request = *request;
    wait->request.before.fd = kept;
    wait->tick = event_new(control->base, -1, EV_PERSIST, on_tick, wait);
    if (!wait->tick || event_add(wait->tick, &(struct timeval){.tv_sec = 1}) != 0)
        memory_exhausted();
    request->jvm->holds++;
    DL_APPEND(control->waits, wait);
}

static void answer(struct request request, bool allocations)
{
    const struct jvm_info *facts = request.jvm->facts;
    request.allocations = allocations;
    request.before.totals_since_ms = facts->totals_since_ms;
    if (!request.seconds)
        export_pprof(&request);
    else if (request.jvm->ended)
        reply_error(request.http, REPLY_CONFLICT,
                    "%s (pid %" PRId64 ") has ended and changes no more; leave out seconds", facts->name, facts->pid);
    else
        request_export(&request, (struct request_making){.write = views_write_snapshot, .then = begin_wait});
}

void pprof_routes_heap(const struct request *request)
{
    answer(*request, false);
}

void pprof_routes_allocations(const struct request *request)
{
    answer(*request, true);
}

void pprof_routes_stop(struct control *control)
{
    while (control->waits)
        end_wait(control, control->waits, "the daemon is stopping");
}
