#include "profile/util/outfile.h"

#include "profile/util/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file under a temporary name, in the folder of its final one. */
struct draft {
    char *path, *folder, *temporary;
    int fd;
};

bool outfile_is_stream(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

static int check_name(struct outfile file)
{
    struct stat status;
    if (!*file.path)
        return ENOENT;
    if (stat(file.path, &status) == 0 && S_ISDIR(status.st_mode))
        return EISDIR;
    if (lstat(file.path, &status) == 0)
        return file.replace ? 0 : EEXIST;
    return errno == ENOENT ? 0 : errno;
}

/* Call draft_close afterwards, whatever the result. */
static int draft_open(struct draft *draft, struct outfile file)
{
    *draft = (struct draft){.fd = -1};
    int error = check_name(file);
    if (error)
        return error;
    draft->path = realpath(file.path, NULL);
    if (!draft->path)
        draft->path = memory_format("%s", file.path);
    char *copy = memory_format("%s", draft->path);
    draft->folder = memory_format("%s", dirname(copy));
    free(copy);
    for (unsigned attempt = 0; draft->fd < 0; attempt++) {
        free(draft->temporary);
        draft->temporary = memory_format("%s/.heapsample-%d-%u.tmp", draft->folder, (int)getpid(), attempt);
        draft->fd = open(draft->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (draft->fd < 0 && errno != EEXIST)
            return errno;
    }
    return 0;
}

static void draft_close(struct draft *draft, bool published)
{
    if (draft->fd >= 0) {
        close(draft->fd);
        if (!published)
            unlink(draft->temporary);
    }
    free(draft->path);
    free(draft->folder);
    free(draft->temporary);
}

static int rename_unless_taken(const char *from, const char *to)
{
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return 0;
    /* NFS lacks that flag. */
    if ((errno != EINVAL && errno != ENOSYS) || link(from, to) != 0)
        return -1;
    unlink(from);
    return 0;
}

static int draft_publish(const struct draft *draft, bool replace)
{
    if (fsync(draft->fd) != 0 || (replace ? rename : rename_unless_taken)(draft->temporary, draft->path) != 0)
        return errno;
    /* The file is in place by now, so a folder that can't be synced is no failure. */
    int folder = open(draft->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    return 0;
}

static int write_stream(const char *path, outfile_writer *writer, const void *context)
{
    int fd = open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return errno;
    int error = writer(fd, context);
    return close(fd) != 0 && !error ? errno : error;
}

int outfile_save(struct outfile file, outfile_writer *writer, const void *context)
{
    if (outfile_is_stream(file.path))
        return write_stream(file.path, writer, context);
    /* A signal that ends the program waits, so that it leaves no draft behind. */
    sigset_t ending, before;
    sigemptyset(&ending);
    sigaddset(&ending, SIGINT);
    sigaddset(&ending, SIGTERM);
    sigaddset(&ending, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &ending, &before);
    struct draft draft;
    int error = draft_open(&draft, file);
    if (!error)
        error = writer(draft.fd, context);
    if (!error)
        error = draft_publish(&draft, file.replace);
    draft_close(&draft, !error);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

int outfile_check(struct outfile file)
{
    if (outfile_is_stream(file.path))
        return access(file.path, W_OK) == 0 ? 0 : errno;
    struct draft draft;
    int error = draft_open(&draft, file);
    draft_close(&draft, false);
    return error;
}
