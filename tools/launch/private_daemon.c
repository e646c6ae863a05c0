#include "tools/launch/private_daemon.h"

#include "profile/util/memory.h"
#include "tools/cli/message.h"
#include "tools/client/client.h"
#include "tools/launch/installed.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LONGEST_PARENT = 70, /* leaves room in a socket's path for our folder and the socket's name */
    POLL_US = 2000,
    POLLS = 15000,
};

static char *make_folder(void)
{
    /* The agent's options can't hold a comma, and JAVA_TOOL_OPTIONS can't hold every quote. */
    const char *parents[] = {getenv("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm"};
    for (size_t i = 0; i < sizeof parents / sizeof parents[0]; i++) {
        const char *parent = parents[i];
        if (!parent || *parent != '/' || strlen(parent) > LONGEST_PARENT || strpbrk(parent, ",'\""))
            continue;
        char *dir = memory_format("%s/heapsample-XXXXXX", parent);
        if (mkdtemp(dir))
            return dir;
        free(dir);
    }
    message("can't make a temporary folder: %s; set TMPDIR to a short path that you can write to", strerror(errno));
    return NULL;
}

/* In a session of its own, so that Ctrl-C ends the JVM and leaves the daemon to tell about it. */
static _Noreturn void become_daemon(const char *program, const char *dir, const char *log, pid_t parent)
{
    sigset_t none;
    sigemptyset(&none);
    setsid();
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    int input = open("/dev/null", O_RDONLY), output = open(log, O_WRONLY | O_CREAT, 0600);
    if (getppid() != parent || input < 0 || output < 0)
        _exit(EXIT_FAILED);
    dup2(input, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    const char *const of_systemd[] = {"NOTIFY_SOCKET", "LISTEN_FDS", "LISTEN_PID", "WATCHDOG_USEC", "JOURNAL_STREAM"};
    for (size_t i = 0; i < sizeof of_systemd / sizeof of_systemd[0]; i++)
        unsetenv(of_systemd[i]);
    execl(program, program, "--socket-dir", dir, "--state-dir", memory_format("%s/state", dir), "--config", "/dev/null",
          (char *)NULL);
    perror(program);
    _exit(EXIT_FAILED);
}

static bool wait_until_ready(struct private_daemon *daemon)
{
    for (int poll = 0; poll < POLLS; poll++) {
        if (client_can_connect(daemon->dir))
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
    char *log = memory_format("%s/log", daemon->dir);
    pid_t parent = getpid();
    daemon->pid = fork();
    if (daemon->pid == 0)
        become_daemon(program, daemon->dir, log, parent);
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

bool private_daemon_start(struct private_daemon *daemon)
{
    *daemon = (struct private_daemon){0};
    char *program = installed_daemon();
    if (!program)
        return false;
    daemon->dir = make_folder();
    bool ready = daemon->dir && launch(daemon, program);
    free(program);
    return ready;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status, (void)type, (void)position;
    remove(path);
    return 0;
}

void private_daemon_stop(struct private_daemon *daemon)
{
    if (daemon->pid > 0) {
        kill(daemon->pid, SIGKILL); /* all that it would save is about to be removed */
        waitpid(daemon->pid, NULL, 0);
    }
    if (daemon->dir)
        nftw(daemon->dir, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(daemon->dir);
}
