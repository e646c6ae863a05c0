#include "tools/launch/container.h"

#include "profile/util/memory.h"
#include "tools/cli/message.h"
#include "tools/launch/jattach.h"
#include "tools/launch/private_folder.h"
#include "wire/socket_path.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/mount.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIBRARY "libheapsample.so"

enum {
    PASSABLE = 0711,
    READABLE = 0555,
};

static bool can_see(int pid, const char *library)
{
    char *path = process_path(pid, library);
    bool seen = access(path, F_OK) == 0;
    free(path);
    return seen;
}

/* Returns 0 or an errno. */
static int copy_into(int folder, const char *library)
{
    int in = open(library, O_RDONLY | O_CLOEXEC);
    if (in < 0)
        return errno;
    int out = openat(folder, LIBRARY, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    ssize_t sent = out < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(out, in, NULL, INT_MAX);
    int error = sent == 0 && fchmod(out, READABLE) == 0 && fchmod(folder, PASSABLE) == 0 ? 0 : errno;
    close(in);
    if (out >= 0)
        close(out);
    return error;
}

static int load_copy(int pid, const char *library, const char *agent_options, int *answer)
{
    struct private_folder folder;
    if (!private_folder_make_for_code(&folder, pid))
        return EXIT_FAILED;
    int error = copy_into(folder.fd, library);
    char *path = memory_format("%s/" LIBRARY, folder.jvm_path);
    int status = error ? message_failed("can't copy %s to %s of pid %d: %s", library, path, pid, strerror(error))
                       : jattach_load(pid, path, agent_options, answer);
    free(path);
    private_folder_clear(&folder);
    return status;
}

int container_load(const struct attachable *jvm, const char *library, const char *agent_options, int *answer)
{
    int pid = jvm->process.pid;
    if (*jvm->copy)
        return jattach_load(pid, jvm->copy, agent_options, answer);
    if (can_see(pid, library))
        return jattach_load(pid, library, agent_options, answer);
    char *build =
        memory_format("%.*s/%s" LIBRARY, (int)(strrchr(library, '/') - library), library, jvm->musl ? "musl/" : "");
    int status = access(build, R_OK) == 0 ? load_copy(pid, build, agent_options, answer)
                                          : message_failed("pid %d runs on musl, and there is no %s; heapsample's "
                                                           "scripts/portable-agent builds it",
                                                           pid, build);
    free(build);
    return status;
}

/* For a child, which stays in the namespace. Both ends are held by descriptors. Returns 0 or an errno. */
static int mount_socket(int pid, const char *dir, int folder)
{
    struct stat original;
    int place = openat(folder, WIRE_AGENT_SOCKET, O_RDONLY | O_CREAT | O_EXCL, 0600);
    if (place < 0 || stat(dir, &original) != 0)
        return errno;
    long tree = syscall(SYS_open_tree, AT_FDCWD, memory_format("%s/" WIRE_AGENT_SOCKET, dir), OPEN_TREE_CLONE);
    if (tree < 0)
        return errno;
    int mounts = open(memory_format("/proc/%d/ns/mnt", pid), O_RDONLY);
    /* The agent trusts a daemon that runs as the folder's owner. */
    bool done = mounts >= 0 && fchown(folder, original.st_uid, (gid_t)-1) == 0 && fchmod(folder, PASSABLE) == 0 &&
                setns(mounts, CLONE_NEWNS) == 0 &&
                syscall(SYS_move_mount, tree, "", place, "", MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH) == 0;
    return done ? 0 : errno;
}

char *container_lend_socket(int pid, const char *dir)
{
    struct private_folder folder;
    if (!private_folder_make(&folder, pid))
        return NULL;
    signal(SIGCHLD, SIG_DFL);
    pid_t child = fork();
    if (child == 0)
        _exit(mount_socket(pid, dir, folder.fd));
    int status = 0;
    int error = child < 0 || waitpid(child, &status, 0) < 0 ? errno : WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
    char *path = error ? NULL : memory_format("%s", folder.jvm_path);
    if (error)
        message("pid %d can't see the socket folder %s in its mount namespace, and the socket can't be mounted there: "
                "%s. That takes root, Linux 5.2 and a running daemon; or bind that folder in, or use 'heapsamplectl "
                "diagnose %d'",
                pid, dir, strerror(error), pid);
    else
        private_folder_keep(&folder);
    private_folder_clear(&folder);
    return path;
}
