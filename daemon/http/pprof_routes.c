/*
 * A difference takes two children. The first writes a snapshot, which is all that the call holds while it waits. The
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
    struct call call; /* its seconds count down */
    struct event *tick;
};

static int write_pprof(const struct call *call, struct exporter_output output)
{
    struct profile *before = NULL;
    if (output.input) {
        char *error = NULL;
        before = lseek(output.input, 0, SEEK_SET) == 0 ? snapshot_read(output.input, &error) : NULL;
        free(error);
        if (!before)
            return EIO;
    }
    struct pprof_options options = {.allocations = call->allocations, .for_collector = true, .before = before};
    int error = pprof_write(output.profile, output.fd, options);
    profile_free(before);
    return error;
}

static void export_pprof(const struct call *call)
{
    call_export(call, (struct making){.write = write_pprof, .type = REPLY_BYTES, .input = call->before.fd});
}

static void export_difference(const struct call *call)
{
    if (call->jvm->facts->totals_since_ms == call->before.totals_since_ms) {
        export_pprof(call);
        return;
    }
    reply_error(call->request, REPLY_CONFLICT, "the JVM's totals were reset meanwhile; ask again");
    close(call->before.fd);
}

/* With a `failure`, answers that. */
static void end_wait(struct control *control, struct wait *wait, const char *failure)
{
    const struct call *call = &wait->call;
    DL_DELETE(control->waits, wait);
    if (failure)
        reply_error(call->request, HTTP_SERVUNAVAIL, "%s", failure);
    if (failure || !callers_admit_export(control->callers, call->request))
        close(call->before.fd);
    else
        call_refresh(call, export_difference);
    call->jvm->holds--;
    event_free(wait->tick);
    free(wait);
}

static void on_tick(int fd, short what, void *context)
{
    (void)fd, (void)what;
    struct wait *wait = context;
    if (reply_is_unwanted(wait->call.request))
        end_wait(wait->call.control, wait, "the client closed its side of the connection before the time was up");
    else if (--wait->call.seconds == 0 || wait->call.jvm->ended)
        end_wait(wait->call.control, wait, NULL);
}

static void begin_wait(const struct call *call, int fd)
{
    struct control *control = call->control;
    if (!callers_admit_wait(control->callers, call->request, call->seconds, fd))
        return;
    int kept = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (kept < 0) {
        reply_error(call->request, HTTP_SERVUNAVAIL, "the daemon can't keep the first profile: %s", strerror(errno));
        return;
    }
    struct wait *wait = memory_new(1, sizeof *wait);
    wait->call = *call;
    wait->call.before.fd = kept;
    wait->tick = event_new(control->base, -1, EV_PERSIST, on_tick, wait);
    if (!wait->tick || event_add(wait->tick, &(struct timeval){.tv_sec = 1}) != 0)
        memory_exhausted();
    call->jvm->holds++;
    DL_APPEND(control->waits, wait);
}

static void answer(struct call call, bool allocations)
{
    const struct jvm_info *facts = call.jvm->facts;
    call.allocations = allocations;
    call.before.totals_since_ms = facts->totals_since_ms;
    if (!call.seconds)
        export_pprof(&call);
    else if (call.jvm->ended)
        reply_error(call.request, REPLY_CONFLICT,
                    "%s (pid %" PRId64 ") has ended and changes no more; leave out seconds", facts->name, facts->pid);
    else
        call_export(&call, (struct making){.write = views_write_snapshot, .then = begin_wait});
}

void profiles_heap(const struct call *call)
{
    answer(*call, false);
}

void profiles_allocations(const struct call *call)
{
    answer(*call, true);
}

void profiles_stop(struct control *control)
{
    while (control->waits)
        end_wait(control, control->waits, "the daemon is stopping");
}
