/*
 * A JVM's /tmp may be its own, and its user may be able to rename what is in there. So the folder is held by a
 * descriptor, and its name is used only to make it and to remove it.
 */
#include "tools/launch/private_folder.h"

#include "profile/util/memory.h"
#include "tools/cli/message.h"
#include "tools/launch/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LONGEST_PARENT = 70, /* leaves room in a socket's path for our folder and the socket's name */
};

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status, (void)type;
    if (position->level > 0)
        remove(path);
    return 0;
}

/* In a session of its own and with all signals blocked, so that what ends us spares it. */
static _Noreturn void become_janitor(int folder, int parent, const char *name, int lifeline)
{
    setsid();
    prctl(PR_SET_NAME, "folder-janitor");
    while (read(lifeline, &(char){0}, 1) > 0)
        continue;
    if (fchdir(folder) == 0)
        nftw(".", remove_entry, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    unlinkat(parent, name, AT_REMOVEDIR);
    _exit(EXIT_DONE);
}

static bool start_janitor(struct private_folder *folder, int parent, const char *name)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    pid_t janitor = fork();
    if (janitor == 0) {
        close(ends[1]);
        become_janitor(folder->fd, parent, name, ends[0]);
    }
    close(ends[0]);
    if (janitor < 0) {
        close(ends[1]);
        return false;
    }
    folder->janitor = janitor;
    folder->lifeline = ends[1];
    return true;
}

static int is_file_name(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

/* Whether it is what we have just made, and not something that was put in its place. */
static bool is_ours_and_empty(int fd)
{
    struct stat status;
    struct dirent **entries = NULL;
    int count = scandirat(fd, ".", &entries, is_file_name, NULL);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    errno = EPERM;
    return count == 0 && fstat(fd, &status) == 0 && status.st_uid == geteuid();
}

/* False with errno set. */
static bool make_in(struct private_folder *folder, int parent, const char *parent_path)
{
    char *pattern = memory_format("/proc/self/fd/%d/heapsample-XXXXXX", parent);
    const char *name = strrchr(pattern, '/') + 1;
    bool exists = mkdtemp(pattern);
    folder->fd = exists ? openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC) : -1;
    bool made = folder->fd >= 0 && is_ours_and_empty(folder->fd) && start_janitor(folder, parent, name);
    int error = errno;
    if (made)
        folder->jvm_path = memory_format("%s/%s", parent_path, name);
    if (!made && folder->fd >= 0)
        close(folder->fd);
    if (!made && exists)
        unlinkat(parent, name, AT_REMOVEDIR);
    free(pattern);
    errno = error;
    return made;
}

/* False with errno set. */
static bool allows_code(int folder)
{
    struct statvfs mount;
    errno = EACCES;
    return fstatvfs(folder, &mount) == 0 && !(mount.f_flag & ST_NOEXEC);
}

/* Returns 0, or the errno of the first place that was tried. */
static int make_somewhere(struct private_folder *folder, int pid, bool for_code)
{
    /* The agent's options can't hold a comma, and JAVA_TOOL_OPTIONS can't hold every quote. */
    const char *places[] = {pid ? NULL : getenv("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm"};
    int error = 0;
    for (size_t i = 0; i < sizeof places / sizeof places[0] && !folder->jvm_path; i++) {
        const char *place = places[i];
        if (!place || *place != '/' || strlen(place) > LONGEST_PARENT || strpbrk(place, ",'\""))
            continue;
        int parent = pid ? process_open_folder(pid, place) : open(place, O_PATH | O_DIRECTORY | O_CLOEXEC);
        if ((parent < 0 || (for_code && !allows_code(parent)) || !make_in(folder, parent, place)) && !error)
            error = errno;
        if (parent >= 0)
            close(parent);
    }
    return folder->jvm_path ? 0 : error;
}

static bool make(struct private_folder *folder, int pid, bool for_code)
{
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    *folder = (struct private_folder){0};
    int error = make_somewhere(folder, pid, for_code);
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (!error)
        folder->path = pid ? memory_format("/proc/self/fd/%d", folder->fd) : memory_format("%s", folder->jvm_path);
    else if (for_code)
        message("pid %d can't see the agent's library, and has no place for a copy: /tmp, /var/tmp and /dev/shm are "
                "read-only, noexec or links (%s); mount a tmpfs with 'exec' at /tmp or /var/tmp",
                pid, strerror(error));
    else if (pid)
        message("can't make a folder in the /tmp of pid %d: %s; it must be writable and not a link, so mount a "
                "tmpfs there, or else start heapsampled and use 'heapsamplectl attach'",
                pid, strerror(error));
    else
        message("can't make a temporary folder: %s; set TMPDIR to a short path that you can write to", strerror(error));
    return !error;
}

bool private_folder_make(struct private_folder *folder, int pid)
{
    return make(folder, pid, false);
}

bool private_folder_make_for_code(struct private_folder *folder, int pid)
{
    return make(folder, pid, true);
}

void private_folder_keep(struct private_folder *folder)
{
    kill(folder->janitor, SIGKILL);
    private_folder_remove(folder);
}

static bool give(int folder, const char *name, uid_t uid)
{
    return fchmodat(folder, name, S_IRUSR | S_IWUSR, 0) == 0 && fchownat(folder, name, uid, (gid_t)-1, 0) == 0;
}

bool private_folder_share(const struct private_folder *folder, uid_t uid, const char *const *names)
{
    if (uid == geteuid())
        return true;
    /* The folder stays ours, so that the user can put no link in it. Each file is closed to others before it opens. */
    struct dirent **entries = NULL;
    int count = scandirat(folder->fd, ".", &entries, is_file_name, NULL);
    bool shared = count >= 0;
    for (int i = 0; i < count; i++) {
        shared = shared && fchmodat(folder->fd, entries[i]->d_name, S_IRWXU, 0) == 0;
        free(entries[i]);
    }
    free(entries);
    for (; shared && *names; names++)
        shared = give(folder->fd, *names, uid);
    if (shared && fchmod(folder->fd, S_IRWXU | S_IXGRP | S_IXOTH) == 0)
        return true;
    message("can't open %s to uid %u: %s; run this command as that user", folder->jvm_path, uid, strerror(errno));
    return false;
}

void private_folder_remove(struct private_folder *folder)
{
    if (folder->janitor <= 0)
        return;
    close(folder->lifeline);
    waitpid(folder->janitor, NULL, 0);
    folder->janitor = 0;
}

void private_folder_clear(struct private_folder *folder)
{
    private_folder_remove(folder);
    if (folder->path)
        close(folder->fd);
    free(folder->path);
    free(folder->jvm_path);
    *folder = (struct private_folder){0};
}
