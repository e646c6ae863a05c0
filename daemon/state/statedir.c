#include "daemon/state/statedir.h"

#include "daemon/base/folder.h"
#include "daemon/base/health.h"
#include "daemon/base/log.h"
#include "profile/snapshot/snapshot_read.h"
#include "profile/util/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OTHER_FOLDER "choose another folder with --state-dir"
#define DAMAGED "damaged"

enum {
    ID_LENGTH = 8,
    FOLDER_MODE = 0700,
};

/* The lock is on a file, because the folder may be that of the sockets, which is locked already. */
int statedir_lock(const char *dir)
{
    int error = folder_make(dir, FOLDER_MODE);
    char *path = memory_format("%s/lock", dir);
    int lock = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (!error && (lock < 0 || !folder_lock(lock)))
        error = errno;
    free(path);
    if (!error)
        return lock;
    if (error == EWOULDBLOCK)
        log_line(LOG_LEVEL_ERROR, "another daemon is already running with its state in %s; stop it, or " OTHER_FOLDER,
                 dir);
    else
        log_line(LOG_LEVEL_ERROR, "can't use the state folder %s: %s; " OTHER_FOLDER, dir, strerror(error));
    if (lock >= 0)
        close(lock);
    return -1;
}

void statedir_scan(const char *dir, void (*found)(void *context, const char *id), void *context)
{
    struct dirent **entries = NULL;
    int count = scandir(dir, &entries, NULL, NULL);
    for (int i = 0; i < count; i++) {
        char *name = entries[i]->d_name;
        if (fnmatch(".heapsample-*.tmp", name, 0) == 0) {
            char *path = memory_format("%s/%s", dir, name);
            unlink(path);
            free(path);
        } else if (strspn(name, "0123456789abcdef") == ID_LENGTH && fnmatch(".hprof*", name + ID_LENGTH, 0) == 0) {
            name[ID_LENGTH] = '\0';
            found(context, name);
        }
        free(entries[i]);
    }
    free((void *)entries);
}

void statedir_set_aside(const char *dir, const char *path, const char *why)
{
    char *folder = memory_format("%s/" DAMAGED, dir);
    char *aside = memory_format("%s%s", folder, strrchr(path, '/'));
    if (folder_make(folder, FOLDER_MODE) == 0 && rename(path, aside) == 0)
        log_line(LOG_LEVEL_WARNING, "%s: %s; it is set aside as %s", path, why, aside);
    else
        log_line(LOG_LEVEL_WARNING, "%s: %s; it can't be set aside: %s", path, why, strerror(errno));
    free(aside);
    free(folder);
}

static bool is_whole(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return false;
    char *error = NULL;
    struct profile *profile = snapshot_read(fd, &error);
    bool whole = profile != NULL;
    close(fd);
    free(error);
    profile_free(profile);
    return whole;
}

void statedir_take_back(const char *dir)
{
    char *folder = memory_format("%s/" DAMAGED, dir);
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, NULL);
    for (int i = 0; i < count; i++) {
        char *aside = memory_format("%s/%s", folder, entries[i]->d_name);
        char *path = memory_format("%s/%s", dir, entries[i]->d_name);
        if (access(path, F_OK) != 0 && is_whole(aside) && rename(aside, path) == 0)
            log_line(LOG_LEVEL_INFO, "%s is whole; it is taken back as %s", aside, path);
        free(aside);
        free(path);
        free(entries[i]);
    }
    free((void *)entries);
    free(folder);
}

void statedir_trim_damaged(const char *dir, int64_t oldest_ms, uint64_t room)
{
    char *path = memory_format("%s/" DAMAGED, dir);
    DIR *folder = opendir(path);
    free(path);
    if (!folder)
        return;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        struct stat status;
        if (fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode))
            continue;
        bool old = statedir_time_ms(&status) < oldest_ms;
        if (!old && (uint64_t)status.st_size <= room) {
            room -= (uint64_t)status.st_size;
        } else if (unlinkat(dirfd(folder), entry->d_name, 0) == 0) {
            health_count(HEALTH_SNAPSHOT_REMOVED);
            log_line(LOG_LEVEL_INFO, "dropped the damaged file %s: %s", entry->d_name,
                     old ? "it is older than state_max_age" : "the state folder is over state_max_size");
        }
    }
    closedir(folder);
}

int64_t statedir_time_ms(const struct stat *status)
{
    return (int64_t)status->st_mtim.tv_sec * 1000 + status->st_mtim.tv_nsec / 1000000;
}
