#include "tools/launch/process.h"

#include "profile/util/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <mntent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool process_each(int pid, const char *file, char separator, void (*visit)(char *record, void *context), void *context)
{
    char *path = memory_format("/proc/%d/%s", pid, file);
    FILE *in = fopen(path, "re");
    free(path);
    if (!in)
        return false;
    char *record = NULL;
    size_t size = 0;
    for (ssize_t length = 0; (length = getdelim(&record, &size, separator, in)) > 0;) {
        if (record[length - 1] == separator)
            record[length - 1] = '\0';
        visit(record, context);
    }
    free(record);
    fclose(in);
    return true;
}

static void read_status(char *line, void *context)
{
    struct process *process = context;
    const char *key = strsep(&line, "\t");
    if (!line)
        return;
    const char *second = strchr(line, '\t'), *last = strrchr(line, '\t');
    if (strcmp(key, "Tgid:") == 0)
        process->leader = (int)strtol(line, NULL, 10);
    else if (strcmp(key, "NStgid:") == 0 && last)
        process->inner_pid = (int)strtol(last, NULL, 10);
    else if (strcmp(key, "Uid:") == 0 && second)
        process->uid = (uid_t)strtoul(second, NULL, 10);
    else if (strcmp(key, "State:") == 0)
        process->stopped = *line == 'T' || *line == 't';
    else if (strcmp(key, "SigCgt:") == 0)
        process->catches_sigquit = strtoull(line, NULL, 16) >> (SIGQUIT - 1) & 1;
}

bool process_read(struct process *process, int pid)
{
    *process = (struct process){.pid = pid, .inner_pid = pid};
    return process_each(pid, "status", '\n', read_status, process) && process->leader != 0;
}

char *process_path(int pid, const char *path)
{
    return memory_format("/proc/%d/%s%s", pid, *path == '/' ? "root" : "cwd/", path);
}

static bool leads_to(int pid, const char *path, const struct stat *wanted)
{
    struct stat found;
    char *ours = process_path(pid, path);
    bool same = stat(ours, &found) == 0 && found.st_dev == wanted->st_dev && found.st_ino == wanted->st_ino;
    free(ours);
    return same;
}

char *process_find_folder(int pid, const char *folder)
{
    struct stat wanted;
    if (stat(folder, &wanted) != 0)
        return NULL;
    if (leads_to(pid, folder, &wanted))
        return memory_format("%s", folder);
    char *table = memory_format("/proc/%d/mounts", pid);
    FILE *mounts = setmntent(table, "re");
    free(table);
    if (!mounts)
        return NULL;
    const struct mntent *mount = getmntent(mounts);
    while (mount && !leads_to(pid, mount->mnt_dir, &wanted))
        mount = getmntent(mounts);
    char *found = mount ? memory_format("%s", mount->mnt_dir) : NULL;
    endmntent(mounts);
    return found;
}

int process_open_folder(int pid, const char *folder)
{
    char *root = process_path(pid, "/"), *names = memory_format("%s", folder), *rest = NULL;
    int fd = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC), error = errno;
    for (const char *name = strtok_r(names, "/", &rest); name && fd >= 0; name = strtok_r(NULL, "/", &rest)) {
        int parent = fd;
        errno = EINVAL; /* ".." could lead out of its root */
        fd = strcmp(name, "..") == 0 ? -1 : openat(parent, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        error = errno;
        close(parent);
    }
    free(names);
    free(root);
    errno = error;
    return fd;
}

int process_open_file(int pid, const char *path)
{
    const char *name = strrchr(path, '/') + 1;
    char *parent = memory_format("%.*s", (int)(name - path), path);
    int folder = process_open_folder(pid, parent);
    free(parent);
    if (folder < 0)
        return -1;
    struct stat file;
    bool regular = fstatat(folder, name, &file, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(file.st_mode);
    int fd = regular ? openat(folder, name, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC) : -1;
    close(folder);
    return fd;
}

struct search {
    const char *name;
    bool found;
};

static void match_name(char *name, void *context)
{
    struct search *search = context;
    search->found |= strcmp(name, search->name) == 0;
}

bool process_has_thread(int pid, const char *name)
{
    struct search search = {name, false};
    char *pattern = memory_format("/proc/%d/task/*/comm", pid);
    glob_t files = {0};
    if (glob(pattern, GLOB_NOSORT, NULL, &files) == 0) {
        for (size_t i = 0; i < files.gl_pathc && !search.found; i++)
            process_each(pid, strstr(files.gl_pathv[i], "task/"), '\n', match_name, &search);
    }
    globfree(&files);
    free(pattern);
    return search.found;
}

bool process_runs_jvm(int pid)
{
    return process_has_thread(pid, "VM Thread");
}
