#include "tools/launch/trial.h"

#include "tools/cli/message.h"
#include "tools/client/client.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    INTERVAL = 128 * 1024, /* docs/commands.md has what it costs, and what it gains */
};

static int64_t interval_for(const struct jvm_info *facts)
{
    return facts->interval < INTERVAL ? facts->interval : INTERVAL;
}

/* `setting` may be NULL. */
static int tell(struct request request, const char *route, const char *setting, int64_t value)
{
    char query[40] = "";
    if (setting)
        snprintf(query, sizeof query, "&%s=%" PRId64, setting, value);
    request.route = route;
    request.query = query;
    request.post = true;
    struct summary *summary = NULL;
    int status = client_summary(request, &summary);
    summary_free(summary);
    return status;
}

/* A JVM that someone else has retuned meanwhile is theirs. Only `start` sets an interval, so it comes first. */
static void restore(struct request request, const struct jvm_info *before)
{
    struct summary *now = NULL;
    request.route = "/v1/status";
    int status = client_summary(request, &now);
    if (status == EXIT_DONE && jvm_info_is_running(&now->facts) && now->facts.interval == interval_for(before)) {
        if (before->interval != interval_for(before))
            status = tell(request, "/v1/start", "interval", before->interval);
        status |= tell(request, "/v1/stop", NULL, 0);
    }
    if (status != EXIT_DONE)
        message("pid %" PRId64 " may still be sampled; 'heapsamplectl start --interval %" PRId64 "' and then "
                "'heapsamplectl stop' put it back as it was",
                before->pid, before->interval);
    summary_free(now);
}

static void restore_native(struct request request, const struct jvm_info *before)
{
    struct summary *now = NULL;
    request.route = "/v1/status";
    int status = client_summary(request, &now);
    if (status == EXIT_DONE && jvm_info_is_running(&now->facts) && now->facts.native) {
        status = tell(request, "/v1/start", "native", 0);
        status |= now->facts.sampling ? EXIT_DONE : tell(request, "/v1/stop", NULL, 0);
    }
    if (status != EXIT_DONE)
        message("the native memory of pid %" PRId64
                " may still be sampled; 'heapsamplectl start --no-native' ends that",
                before->pid);
    summary_free(now);
}

typedef void undo_function(struct request request, const struct jvm_info *before);

/* In a session of its own and with all signals blocked, so that what ends us spares it. */
static _Noreturn void become_restorer(struct request request, const struct jvm_info *before, undo_function *undo,
                                      int lifeline)
{
    setsid();
    prctl(PR_SET_NAME, "sampling-undo");
    while (read(lifeline, &(char){0}, 1) > 0)
        continue;
    undo(request, before);
    _exit(EXIT_DONE);
}

static int start_restorer(struct trial *trial, struct request request, const struct jvm_info *before,
                          undo_function *undo)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return message_failed("can't make a pipe: %s", strerror(errno));
    sigset_t all, mask;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &mask);
    pid_t restorer = fork();
    if (restorer == 0) {
        close(ends[1]);
        become_restorer(request, before, undo, ends[0]);
    }
    int status = restorer > 0 ? EXIT_DONE : message_failed("can't start a process: %s", strerror(errno));
    sigprocmask(SIG_SETMASK, &mask, NULL);
    close(ends[0]);
    if (restorer > 0)
        *trial = (struct trial){restorer, ends[1]};
    else
        close(ends[1]);
    return status;
}

int trial_begin(struct trial *trial, const struct borrowed *borrowed, const struct jvm_info *facts, char **refusal)
{
    struct request request = {.dir = borrowed->dir, .jvm = facts->id, .timeout_s = CLIENT_AGENT_S};
    int status = borrowed->visiting ? EXIT_DONE : start_restorer(trial, request, facts, restore);
    request.refusal = refusal;
    return status == EXIT_DONE ? tell(request, "/v1/start", "interval", interval_for(facts)) : status;
}

int trial_begin_native(struct trial *trial, const struct borrowed *borrowed, const struct jvm_info *facts,
                       char **refusal)
{
    struct request request = {.dir = borrowed->dir, .jvm = facts->id, .timeout_s = CLIENT_AGENT_S};
    int status = borrowed->visiting ? EXIT_DONE : start_restorer(trial, request, facts, restore_native);
    request.refusal = refusal;
    return status == EXIT_DONE ? tell(request, "/v1/start", "native", 1) : status;
}

void trial_end(struct trial *trial)
{
    if (trial->restorer <= 0)
        return;
    close(trial->lifeline);
    waitpid(trial->restorer, NULL, 0);
    trial->restorer = 0;
}
