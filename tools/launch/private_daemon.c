#include "tools/launch/private_daemon.h"

#include "profile/util/memory.h"
#include "tools/cli/message.h"
#include "tools/client/client.h"
#include "tools/launch/installed.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define LOG "log"

enum {
    POLL_US = 2000,
    POLLS = 15000,
};

static struct private_daemon *volatile stopped_on_signals;

static const struct private_folder *files_of(const struct private_daemon *daemon)
{
    return daemon->files.path ? &daemon->files : &daemon->folder;
}

/* In a session of its own, so that Ctrl-C ends the JVM and leaves the daemon to tell about it. */
static _Noreturn void become_daemon(const char *program, const struct private_daemon *daemon, pid_t parent)
{
    const struct private_folder *folder = &daemon->folder, *files = files_of(daemon);
    sigset_t none;
    sigemptyset(&none);
    setsid();
    stopped_on_signals = NULL;
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    int input = open("/dev/null", O_RDONLY), output = openat(files->fd, LOG, O_WRONLY | O_CREAT, 0600);
    if (getppid() != parent || input < 0 || output < 0 || fchdir(files->fd) != 0)
        _exit(EXIT_FAILED);
    fcntl(folder->fd, F_SETFD, 0);
    fcntl(files->lifeline, F_SETFD, 0); /* a folder is removed only once nothing writes there */
    dup2(input, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    const char *const of_systemd[] = {"NOTIFY_SOCKET", "LISTEN_FDS", "LISTEN_PID", "WATCHDOG_USEC", "JOURNAL_STREAM"};
    for (size_t i = 0; i < sizeof of_systemd / sizeof of_systemd[0]; i++)
        unsetenv(of_systemd[i]);
    execl(program, program, "--socket-dir", folder->path, "--state-dir", "state", "--config", "/dev/null",
          (char *)NULL);
    perror(program);
    _exit(EXIT_FAILED);
}

static bool wait_until_ready(struct private_daemon *daemon)
{
    for (int poll = 0; poll < POLLS; poll++) {
        if (client_can_connect(daemon->folder.path))
            return true;
        if (waitpid(daemon->pid, NULL, WNOHANG) != 0) {
            daemon->pid = 0;
            break;
        }
        usleep(POLL_US);
    }
    return false;
}

static void show_log(const char *log)
{
    FILE *file = fopen(log, "re");
    if (!file)
        return;
    for (char line[256]; fgets(line, sizeof line, file);)
        fputs(line, stderr);
    fclose(file);
}

static bool launch(struct private_daemon *daemon, const char *program)
{
    char *log = memory_format("%s/" LOG, files_of(daemon)->path);
    pid_t parent = getpid();
    /* A handler must know of the daemon before it can wait for the folder to go. */
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    daemon->pid = fork();
    if (daemon->pid == 0)
        become_daemon(program, daemon, parent);
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (daemon->pid < 0)
        message("can't start a process: %s", strerror(errno));
    bool ready = daemon->pid > 0 && wait_until_ready(daemon);
    if (!ready) {
        show_log(log);
        message("%s did not start", program);
    }
    free(log);
    return ready;
}

bool private_daemon_start(struct private_daemon *daemon, int jvm)
{
    *daemon = (struct private_daemon){0};
    char *program = installed_daemon();
    if (!program)
        return false;
    bool ready = private_folder_make(&daemon->folder, jvm) && (!jvm || private_folder_make(&daemon->files, 0)) &&
                 launch(daemon, program);
    free(program);
    return ready;
}

/* A signal handler may call it. */
static void end_daemon(struct private_daemon *daemon)
{
    if (daemon->pid > 0) {
        kill(daemon->pid, SIGKILL); /* all that it would save is about to be removed */
        waitpid(daemon->pid, NULL, 0);
        daemon->pid = 0;
    }
    private_folder_remove(&daemon->files); /* first, since its janitor has inherited the other's lifeline */
    private_folder_remove(&daemon->folder);
}

static void stop_and_die(int number)
{
    if (stopped_on_signals)
        end_daemon(stopped_on_signals);
    signal(number, SIG_DFL);
    raise(number);
}

void private_daemon_stop_on_signals(struct private_daemon *daemon)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    struct sigaction stop = {.sa_handler = stop_and_die}, before;
    sigfillset(&stop.sa_mask);
    stopped_on_signals = daemon;
    for (size_t i = 0; i < sizeof numbers / sizeof numbers[0]; i++) {
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(numbers[i], &stop, NULL);
    }
}

void private_daemon_stop(struct private_daemon *daemon)
{
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    end_daemon(daemon);
    private_folder_clear(&daemon->files);
    private_folder_clear(&daemon->folder);
    stopped_on_signals = NULL;
    sigprocmask(SIG_SETMASK, &before, NULL);
}
