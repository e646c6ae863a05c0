#include "tools/launch/jattach.h"

#include "profile/util/memory.h"
#include "profile/util/text.h"
#include "tools/cli/message.h"
#include "tools/launch/attachable.h"
#include "wire/visit.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ARGUMENT_MAX = 1024, /* the JVM drops a request with a longer one */
    PATIENCE_S = 30,
    OUTPUT_SIZE = 2048,
    EXIT_NOT_RUN = 127,
    AGENT_WRONG_OPTIONS = -6, /* JNI_EINVAL */
};

static _Noreturn void become_jattach(int pid, const char *library, const char *agent_options, int output)
{
    setsid(); /* Ctrl-C would make it leave its .attach_pid file in the JVM's folder */
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    unsetenv("JATTACH_PATH"); /* it must look for the JVM's socket where we did */
    signal(SIGALRM, SIG_DFL);
    alarm(PATIENCE_S);
    /*
     * One at a time, or the JVM takes a second SIGQUIT for a wish to print its threads. The lock is on a file that only
     * its user and root can open.
     */
    flock(open(memory_format("/proc/%d/environ", pid), O_RDONLY), LOCK_EX);
    execlp("jattach", "jattach", memory_format("%d", pid), "load", library, "true", agent_options, NULL);
    _exit(EXIT_NOT_RUN);
}

/* Goes by the output, since jattach may exit with 0 when the JVM could not load the library. */
static int read_answer(int pid, char *output, int *answer)
{
    static const char mark[] = "return code: ";
    const char *returned = strstr(output, mark);
    if (!returned && strstr(output, "Could not start attach mechanism"))
        return message_failed("pid %d did not open its attach socket: its heap is too full even for that, it is in a "
                              "long pause, or attach is disabled; try again, and see the JVM's own output",
                              pid);
    if (!returned) {
        for (char *at = strchr(output, '\n'); at; at = strchr(at, '\n'))
            *at = ' ';
        char clean[OUTPUT_SIZE];
        text_clean(clean, sizeof clean, output, strlen(output));
        return message_failed("pid %d did not load the agent; see that the JVM's user can read the library, built for "
                              "its C library, as by scripts/portable-agent. jattach said: %s",
                              pid, clean);
    }
    *answer = (int)strtol(returned + strlen(mark), NULL, 10);
    return EXIT_DONE;
}

int jattach_explain(int pid, int answer)
{
    switch (answer) {
    case WIRE_VISIT_DONE:
        return EXIT_DONE;
    case WIRE_VISIT_BUSY:
        return message_failed("another heapsamplectl is at work on pid %d; try again when that has ended", pid);
    case JATTACH_LOADED_ALREADY:
        return message_failed(ATTACHABLE_LOADED, pid);
    case AGENT_WRONG_OPTIONS:
        return message_usage("the agent in pid %d refused its options; the JVM's stderr says which", pid);
    default:
        return message_failed("the agent could not start in pid %d, which runs on; the JVM's stderr says why", pid);
    }
}

static int await_jattach(pid_t child, int pid, int output, int *answer)
{
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return message_failed("can't run jattach: %s", strerror(errno));
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_NOT_RUN)
        return message_failed("can't find jattach on PATH; install the Debian package jattach");
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        return message_failed("pid %d did not answer in %d s; it may still load the agent, so see 'heapsamplectl list'",
                              pid, PATIENCE_S);
    char text[OUTPUT_SIZE] = "";
    if (pread(output, text, sizeof text - 1, 0) < 0)
        return message_failed("can't read jattach's answer: %s", strerror(errno));
    return read_answer(pid, text, answer);
}

int jattach_load(int pid, const char *library, const char *agent_options, int *answer)
{
    if (strlen(library) > ARGUMENT_MAX || strlen(agent_options) > ARGUMENT_MAX)
        return message_usage("a JVM takes at most %d bytes for the agent's path, and as many for its options; these "
                             "have %zu and %zu",
                             ARGUMENT_MAX, strlen(library), strlen(agent_options));
    int output = memfd_create("jattach", MFD_CLOEXEC);
    if (output < 0)
        return message_failed("can't make room for jattach's answer: %s", strerror(errno));
    signal(SIGCHLD, SIG_DFL); /* were it ignored, the exit status would be lost */
    pid_t child = fork();
    if (child == 0)
        become_jattach(pid, library, agent_options, output);
    int status = await_jattach(child, pid, output, answer);
    close(output);
    return status;
}
