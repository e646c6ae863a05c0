#include "agent/fork/child.h"

#include "agent/fork/call_filter.h"
#include "agent/fork/proc_file.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Not every C library has close_range. */
enum {
    CALL_CLOSE_RANGE = 436,
    CLOSE_AFTER_UNSHARING = 2,
};

/* Before Linux 5.9 that takes a call for each. If a sandbox refuses both, the JVM's table stays shared. */
static void drop_descriptors(void)
{
    if (syscall(CALL_CLOSE_RANGE, 0, ~0U, CLOSE_AFTER_UNSHARING) == 0 || unshare(CLONE_FILES) != 0)
        return;
    uint64_t slots = 0;
    proc_file_values("/proc/self", "status", (const char *const[]){"FDSize"}, 1, &slots);
    for (uint64_t file = 0; file < slots; file++)
        close((int)file);
}

/* By the system call, since libjsig puts a lock and the JVM's handlers behind sigaction. */
static void reset_signals(void)
{
    const uint64_t default_action[8] = {0};
    for (int number = 1; number < NSIG; number++)
        syscall(SYS_rt_sigaction, number, default_action, NULL, NSIG / 8);
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
}

/* Or `pkill -f` and `ps` would show two of the program. */
static void change_name(void)
{
    prctl(PR_SET_NAME, CHILD_NAME);
    struct proc_file_stat stat = proc_file_stat("/proc/self");
    if (stat.arguments_end > stat.arguments_start) {
        char *arguments = (char *)stat.arguments_start; // NOLINT(performance-no-int-to-ptr)
        strncpy(arguments, CHILD_NAME, stat.arguments_end - stat.arguments_start - 1);
    }
}

static void volunteer_for_oom_killer(void)
{
    int file = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    if (file >= 0) {
        (void)!write(file, "1000", 4);
        close(file);
    }
}

/* Such as hsperfdata, and the files that the program has mapped. */
static void blank_if_shared(void *kept, struct mapping mapping)
{
    void *start = (void *)mapping.start; // NOLINT(performance-no-int-to-ptr)
    if (mapping.shared && mapping.writable && start != kept)
        (void)mmap(start, mapping.end - mapping.start, PROT_READ | PROT_WRITE,
                   MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

static void isolate(pid_t parent, const void *kept, int niceness, struct mappings_heap *heap)
{
    drop_descriptors();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
    setpgid(0, 0); /* Ctrl-C and Ctrl-\ are for the program */
    volunteer_for_oom_killer();
    change_name();
    *heap = mappings_heap("", heap->low, heap->high);
    mappings_each("", blank_if_shared, (void *)kept);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    prctl(PR_SET_DUMPABLE, 0); /* the limit does not bind a core that goes to a pipe */
    reset_signals();
    (void)!nice(niceness);
    call_filter_install();
}

pid_t child_fork(const void *kept, int niceness, struct mappings_heap *heap)
{
    pid_t parent = getpid();
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    /* With a copy of the table of descriptors, what the program closes would stay open until the child has run. */
    pid_t child = (pid_t)syscall(SYS_clone, CLONE_FILES, 0, 0, 0, 0);
    if (child == 0)
        isolate(parent, kept, niceness, heap);
    else
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    return child;
}
