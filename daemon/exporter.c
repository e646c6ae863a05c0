#include "daemon/exporter.h"

#include "daemon/log.h"
#include "profile/memory.h"
#include "profile/snapshot.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utlist.h>

enum {
    CHILDREN_MAX = 2,
    JOBS_MAX = 64, /* running and waiting */
    CHILD_FD = STDERR_FILENO + 1,
};

struct job {
    struct job *prev, *next;
    struct jvm *jvm;
    bool pad;
    exporter_done_fn *done;
    void *context;
    pid_t child; /* 0 while it waits */
    int fd;
};

struct exporter {
    struct event *child_ended;
    struct job *jobs; /* in order of arrival */
    size_t job_count, child_count;
};

/* Holding the daemon's descriptors would hide a closed connection from its peer, and keep the folder locked. */
static _Noreturn void run_child(const struct job *job, const struct profile *profile)
{
    signal(SIGTERM, SIG_DFL);
    signal(SIGINT, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (dup2(job->fd, CHILD_FD) < 0)
        _exit(errno);
    closefrom(CHILD_FD + 1);
    int64_t forced = job->jvm->forced_collections;
    struct snapshot_options options = {.pad = job->pad,
                                       .gc_forced = forced > 0 && forced == profile->facts.collections};
    _exit(snapshot_write(profile, CHILD_FD, options));
}

static void finish(struct exporter *exporter, struct job *job, const char *failure)
{
    if (failure)
        log_line(LOG_LEVEL_WARNING, "no snapshot of JVM %s: %s", job->jvm->facts->id, failure);
    DL_DELETE(exporter->jobs, job);
    exporter->job_count--;
    exporter->child_count -= job->child > 0;
    job->jvm->holds--;
    job->done(job->context, failure, job->fd);
    if (job->fd >= 0)
        close(job->fd);
    free(job);
}

static void start(struct exporter *exporter, struct job *job)
{
    const struct profile *profile = store_settle(job->jvm->store);
    job->fd = memfd_create("snapshot", MFD_CLOEXEC);
    job->child = job->fd < 0 ? -1 : fork();
    if (job->child == 0)
        run_child(job, profile);
    if (job->child < 0)
        finish(exporter, job, strerror(errno));
    else
        exporter->child_count++;
}

static void start_waiting(struct exporter *exporter)
{
    for (struct job *job = exporter->jobs, *next = NULL; job && exporter->child_count < CHILDREN_MAX; job = next) {
        next = job->next;
        if (job->child == 0)
            start(exporter, job);
    }
}

/* A child exits with an errno, but for the 1 of memory_exhausted. */
static const char *failure_of(int status)
{
    if (WIFSIGNALED(status))
        return strsignal(WTERMSIG(status));
    int code = WEXITSTATUS(status);
    return code == 0 ? NULL : strerror(code == EXIT_FAILURE ? ENOMEM : code);
}

static void on_child_ended(int number, short what, void *context)
{
    (void)number, (void)what;
    struct exporter *exporter = context;
    for (struct job *job = exporter->jobs, *next = NULL; job; job = next) {
        next = job->next;
        int status = 0;
        if (job->child > 0 && waitpid(job->child, &status, WNOHANG) == job->child)
            finish(exporter, job, failure_of(status));
    }
    start_waiting(exporter);
}

struct exporter *exporter_new(struct event_base *base)
{
    struct exporter *exporter = memory_new(1, sizeof *exporter);
    exporter->child_ended = evsignal_new(base, SIGCHLD, on_child_ended, exporter);
    if (!exporter->child_ended || event_add(exporter->child_ended, NULL) != 0)
        memory_exhausted();
    return exporter;
}

void exporter_free(struct exporter *exporter)
{
    while (exporter->jobs) {
        struct job *job = exporter->jobs;
        if (job->child > 0 && kill(job->child, SIGKILL) == 0)
            waitpid(job->child, NULL, 0);
        finish(exporter, job, "the daemon is stopping");
    }
    event_free(exporter->child_ended);
    free(exporter);
}

bool exporter_submit(struct exporter *exporter, struct jvm *jvm, bool pad, exporter_done_fn *done, void *context)
{
    if (exporter->job_count >= JOBS_MAX)
        return false;
    struct job *job = memory_new(1, sizeof *job);
    *job = (struct job){.jvm = jvm, .pad = pad, .done = done, .context = context, .fd = -1};
    jvm->holds++;
    DL_APPEND(exporter->jobs, job);
    exporter->job_count++;
    start_waiting(exporter);
    return true;
}
