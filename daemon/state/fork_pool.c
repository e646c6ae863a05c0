#include "daemon/state/fork_pool.h"

#include "daemon/base/log.h"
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
    struct fork_pool_order order;
    fork_pool_work_fn *work; /* NULL lets the order write to `fd` */
    fork_pool_done_fn *done;
    void *context;
    pid_t child; /* 0 while it waits */
    int fd;
};

struct fork_pool {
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

/* A child's status is an errno, moved up by one: EXIT_FAILURE is memory_exhausted's. */
static _Noreturn void leave(int error)
{
    _exit(error ? error + EXIT_FAILURE : 0);
}

static _Noreturn void run_child(const struct fork_pool *pool, const struct job *job)
{
    signal(SIGTERM, SIG_DFL);
    signal(SIGINT, SIG_DFL);
    signal(SIGHUP, SIG_IGN);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close_all_but(job->fd, job->order.input);
    struct fork_pool_output output = {.fd = job->fd, .input = job->order.input};
    const struct jvm *jvm = job->order.jvm;
    if (jvm && !job->order.no_profile) {
        output.profile = jvm->store ? store_conclude(jvm->store) : registry_read(pool->registry, jvm);
        if (!output.profile)
            leave(EIO);
        int64_t forced = jvm->forced_collections;
        output.options.gc_forced = forced > 0 && forced == output.profile->facts.collections;
    }
    leave(job->work ? job->work(job->context, output.profile, output.options) : job->order.write(job->context, output));
}

static void finish(struct fork_pool *pool, struct job *job, const char *failure)
{
    struct jvm *jvm = job->order.jvm;
    if (failure && !job->work)
        log_line(LOG_LEVEL_WARNING, "no snapshot of %s%s: %s", jvm ? "JVM " : "the JVMs", jvm ? jvm->facts->id : "",
                 failure);
    DL_DELETE(pool->jobs, job);
    pool->job_count--;
    pool->child_count -= job->child > 0;
    if (jvm)
        jvm->holds--;
    job->done(job->context, failure, job->fd);
    if (job->fd >= 0)
        close(job->fd);
    free(job);
}

static void start(struct fork_pool *pool, struct job *job)
{
    if (!job->work)
        job->fd = memfd_create("snapshot", MFD_CLOEXEC);
    job->child = !job->work && job->fd < 0 ? -1 : fork();
    if (job->child == 0)
        run_child(pool, job);
    if (job->child < 0)
        finish(pool, job, strerror(errno));
    else
        pool->child_count++;
}

static void start_waiting(struct fork_pool *pool)
{
    for (struct job *job = pool->jobs, *next = NULL; job && pool->child_count < pool->children_max; job = next) {
        next = job->next;
        if (job->child == 0)
            start(pool, job);
    }
}

static const char *failure_of(int status)
{
    if (WIFSIGNALED(status))
        return strsignal(WTERMSIG(status));
    int code = WEXITSTATUS(status);
    return code == 0 ? NULL : strerror(code == EXIT_FAILURE ? ENOMEM : code - EXIT_FAILURE);
}

static void reap(struct fork_pool *pool, int flags)
{
    for (struct job *job = pool->jobs, *next = NULL; job; job = next) {
        next = job->next;
        int status = 0;
        if (job->child > 0 && waitpid(job->child, &status, flags) == job->child)
            finish(pool, job, failure_of(status));
    }
    start_waiting(pool);
}

static void on_child_ended(int number, short what, void *pool)
{
    (void)number, (void)what;
    reap(pool, WNOHANG);
}

void fork_pool_wait(struct fork_pool *pool)
{
    while (pool->jobs)
        reap(pool, 0);
}

struct fork_pool *fork_pool_new(struct event_base *base, const struct registry *registry, size_t children)
{
    struct fork_pool *pool = memory_new(1, sizeof *pool);
    pool->registry = registry;
    pool->children_max = children;
    pool->child_ended = evsignal_new(base, SIGCHLD, on_child_ended, pool);
    if (!pool->child_ended || event_add(pool->child_ended, NULL) != 0)
        memory_exhausted();
    return pool;
}

void fork_pool_free(struct fork_pool *pool)
{
    while (pool->jobs) {
        struct job *job = pool->jobs;
        if (job->child > 0 && kill(job->child, SIGKILL) == 0)
            waitpid(job->child, NULL, 0);
        finish(pool, job, "the daemon is stopping");
    }
    event_free(pool->child_ended);
    free(pool);
}

static void enqueue(struct fork_pool *pool, struct job wanted)
{
    struct job *job = memory_new(1, sizeof *job);
    *job = wanted;
    job->fd = -1;
    if (job->order.jvm)
        job->order.jvm->holds++;
    DL_APPEND(pool->jobs, job);
    pool->job_count++;
    start_waiting(pool);
}

bool fork_pool_submit(struct fork_pool *pool, struct fork_pool_order order, fork_pool_done_fn *done, void *context)
{
    if (pool->job_count >= JOBS_MAX)
        return false;
    enqueue(pool, (struct job){.order = order, .done = done, .context = context});
    return true;
}

void fork_pool_run(struct fork_pool *pool, struct jvm *jvm, fork_pool_work_fn *work, fork_pool_done_fn *done,
                   void *context)
{
    enqueue(pool, (struct job){.order = {.jvm = jvm}, .work = work, .done = done, .context = context});
}
