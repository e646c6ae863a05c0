#include "daemon/base/folder.h"

#include "profile/util/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LOCK_TRIES = 50,
    LOCK_PAUSE_US = 10000,
};

int folder_make(const char *dir, mode_t mode)
{
    char *path = memory_format("%s/", dir);
    int error = 0;
    mode_t mask = umask(0);
    for (char *slash = strchr(path + 1, '/'); slash && !error; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, mode) != 0 && errno != EEXIST)
            error = errno;
        *slash = '/';
    }
    umask(mask);
    free(path);
    return error;
}

bool folder_lock(int fd)
{
    for (int tries = 1; flock(fd, LOCK_EX | LOCK_NB) != 0; tries++) {
        if (errno != EWOULDBLOCK || tries == LOCK_TRIES)
            return false;
        usleep(LOCK_PAUSE_US);
    }
    return true;
}
