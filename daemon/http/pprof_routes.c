/*
 * A difference takes two children. The first writes a snapshot, which is all that the request holds while it waits. The
 * second reads that back, and subtracts it.
 */
#include "daemon/http/pprof_routes.h"

#include "daemon/http/reply.h"
#include "daemon/http/views.h"
#include "profile/formats/pprof.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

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
    struct pprof_options options = {
        .allocations = request->allocations, .for_collector = true, .no_classes = !request->classes, .before = before};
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

static void begin_wait(const struct request *request, int fd)
{
    request_wait(request, fd, export_difference);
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
