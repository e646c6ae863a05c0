/*
 * A signal to the whole process group, such as Ctrl-C, reaches the command by itself. One sent to us alone must be
 * passed on. Nothing in a signal tells which it was, so an idle witness stands in the group, and we ask whether it got
 * the signal too. Linux signals the newest member of a group first, so the witness has it before we do.
 */
#include "tools/launch/child.h"

#include "tools/cli/message.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNALLED = 128,
};

struct witness {
    pid_t pid;
    int fd;
};

static sigset_t held_signals(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE, SIGCHLD};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < sizeof numbers / sizeof numbers[0]; i++)
        sigaddset(&set, numbers[i]);
    return set;
}

sigset_t child_hold_signals(void)
{
    sigset_t held = held_signals(), before;
    signal(SIGCHLD, SIG_DFL); /* were it ignored, the exit status would be lost */
    sigprocmask(SIG_BLOCK, &held, &before);
    return before;
}

/* Answers each signal number with whether that signal is waiting, and takes it. Ends when we do. */
static _Noreturn void testify(int fd)
{
    /* Under our name, it would take a kill by name for one to the group. */
    prctl(PR_SET_NAME, "run-witness");
    memset(program_invocation_name, ' ', strlen(program_invocation_name));
    for (unsigned char number = 0; read(fd, &number, 1) == 1;) {
        sigset_t one;
        sigemptyset(&one);
        sigaddset(&one, number);
        bool seen = sigtimedwait(&one, NULL, &(struct timespec){0}) == number;
        send(fd, &seen, 1, MSG_NOSIGNAL);
    }
    _exit(EXIT_DONE);
}

/* A witness that can't be started sees nothing, so every signal is passed on. */
static struct witness witness_start(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return (struct witness){.pid = -1, .fd = -1};
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        testify(ends[1]);
    }
    close(ends[1]);
    return (struct witness){.pid = pid, .fd = ends[0]};
}

static bool witness_saw(struct witness witness, unsigned char number)
{
    bool seen = false;
    return send(witness.fd, &number, 1, MSG_NOSIGNAL) == 1 && read(witness.fd, &seen, 1) == 1 && seen;
}

static void witness_stop(struct witness witness)
{
    if (witness.fd >= 0)
        close(witness.fd);
    if (witness.pid > 0) {
        kill(witness.pid, SIGKILL);
        waitpid(witness.pid, NULL, 0);
    }
}

/* Returns 0 or an errno. */
static int spawn(char **command, const sigset_t *mask, pid_t *pid)
{
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attributes, mask);
    int error = posix_spawnp(pid, command[0], NULL, &attributes, command, environ);
    posix_spawnattr_destroy(&attributes);
    return error;
}

static int relay_until_exit(pid_t pid)
{
    /* Started after the command, so that it has seen no signal that the command missed. */
    struct witness witness = witness_start();
    sigset_t held = held_signals();
    int status = 0;
    while (waitpid(pid, &status, WNOHANG) == 0) {
        int number = sigwaitinfo(&held, NULL);
        if (number <= 0 || number == SIGCHLD)
            continue;
        if (!witness_saw(witness, (unsigned char)number) || getpgid(pid) != getpgrp())
            kill(pid, number);
    }
    witness_stop(witness);
    return WIFSIGNALED(status) ? EXIT_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

bool child_run(char **command, const sigset_t *mask, int *status)
{
    pid_t pid = 0;
    int error = spawn(command, mask, &pid);
    if (error == ENOENT) {
        message("%s: command not found", command[0]);
        *status = EXIT_NOT_FOUND;
    } else if (error) {
        message("can't run %s: %s%s", command[0], strerror(error),
                error == ENOEXEC ? "; a script needs a #! line" : "");
        *status = EXIT_CANNOT_RUN;
    } else {
        *status = relay_until_exit(pid);
    }
    return !error;
}
