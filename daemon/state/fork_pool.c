#include "daemon/state/fork_pool.h"

#include "daemon/base/log.h"
#include "profile/snapshot/snapshot.h"
#include "profile/util/memory.h"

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
    JOBS_MAX = 64, /* running and waiting */
};

struct job {
    struct job *prev, *next;
    struct exporter_order order;
    exporter_work_fn *work; /* NULL lets the order write to `fd` */
    exporter_done_fn *done;
    void *context;
    pid_t child; /* 0 while it waits */
    int fd;
};

struct exporter {
    const struct registry *registry;
    struct event *child_ended;
    struct job *jobs; /* in order of arrival */
    size_t job_count, child_count, children_max;
};

/* Holding the daemon's descriptors would hide a closed connection from its peer, and keep the folder and the port. */
static void close_all_but(int one, int other)
{
    int last = one > other ? one : other;
    for (int fd = STDERR_FILENO + 1; fd < last; fd++) {
        if (fd != one && fd != other)
            close(fd);
    }
    closefrom(last > STDERR_FILENO ? last + 1 : STDERR_FILENO + 1);
}

static _Noreturn void run_child(const struct exporter *exporter, const struct job *job)
{
    signal(SIGTERM, SIG_DFL);
    signal(SIGINT, SIG_DFL);
    signal(SIGHUP, SIG_IGN);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close_all_but(job->fd, job->order.input);
    struct exporter_output output = {.fd = job->fd, .input = job->order.input};
    const struct jvm *jvm = job->order.jvm;
    if (jvm && !job->order.no_profile) {
        output.profile = jvm->store ? jvm->store->profile : registry_read(exporter->registry, jvm);
        if (!output.profile)
            _exit(EIO);
        int64_t forced = jvm->forced_collections;
        output.options.gc_forced = forced > 0 && forced == output.profile->facts.collections;
    }
    _exit(job->work ? job->work(job->context, output.profile, output.options) : job->order.write(job->context, output));
}

static void finish(struct exporter *exporter, struct job *job, const char *failure)
{
    struct jvm *jvm = job->order.jvm;
    if (failure && !job->work)
        log_line(LOG_LEVEL_WARNING, "no snapshot of %s%s: %s", jvm ? "JVM " : "the JVMs", jvm ? jvm->facts->id : "",
                 failure);
    DL_DELETE(exporter->jobs, job);
    exporter->job_count--;
    exporter->child_count -= job->child > 0;
    if (jvm)
        jvm->holds--;
    job->done(job->context, failure, job->fd);
    if (job->fd >= 0)
        close(job->fd);
    free(job);
}

static void start(struct exporter *exporter, struct job *job)
{
    if (job->order.jvm && job->order.jvm->store)
        store_settle(job->order.jvm->store);
    if (!job->work)
        job->fd = memfd_create("snapshot", MFD_CLOEXEC);
    job->child = !job->work && job->fd < 0 ? -1 : fork();
    if (job->child == 0)
        run_child(exporter, job);
    if (job->child < 0)
        finish(exporter, job, strerror(errno));
    else
        exporter->child_count++;
}

static void start_waiting(struct exporter *exporter)
{
    for (struct job *job = exporter->jobs, *next = NULL; job && exporter->child_count < exporter->children_max;
         job = next) {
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

static void reap(struct exporter *exporter, int flags)
{
    for (struct job *job = exporter->jobs, *next = NULL; job; job = next) {
        next = job->next;
        int status = 0;
        if (job->child > 0 && waitpid(job->child, &status, flags) == job->child)
            finish(exporter, job, failure_of(status));
    }
    start_waiting(exporter);
}

static void on_child_ended(int number, short what, void *exporter)
{
    (void)number, (void)what;
    reap(exporter, WNOHANG);
}

void exporter_wait(struct exporter *exporter)
{
    while (exporter->jobs)
        reap(exporter, 0);
}

struct exporter *exporter_new(struct event_base *base, const struct registry *registry, size_t children)
{
    struct exporter *exporter = memory_new(1, sizeof *exporter);
    exporter->registry = registry;
    exporter->children_max = children;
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

static void enqueue(struct exporter *exporter, struct job wanted)
{
    struct job *job = memory_new(1, sizeof *job);
    *job = wanted;
    job->fd = -1;
    if (job->order.jvm)
        job->order.jvm->holds++;
    DL_APPEND(exporter->jobs, job);
    exporter->job_count++;
    start_waiting(exporter);
}

bool exporter_submit(struct exporter *exporter, struct exporter_order order, exporter_done_fn *done, void *context)
{
    if (exporter->job_count >= JOBS_MAX)
        return false;
    enqueue(exporter, (struct job){.order = order, .done = done, .context = context});
    return true;
}

void exporter_run(struct exporter *exporter, struct jvm *jvm, exporter_work_fn *work, exporter_done_fn *done,
                  void *context)
{
    enqueue(exporter, (struct job){.order = {.jvm = jvm}, .work = work, .done = done, .context = context});
}
