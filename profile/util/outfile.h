/* Saves a file so that it appears whole and synced, or not at all. Only its owner can read it. */
#ifndef PROFILE_UTIL_OUTFILE_H
#define PROFILE_UTIL_OUTFILE_H

#include <stdbool.h>

struct outfile {
    const char *path;
    bool replace; /* else a file that exists is kept, and the result is EEXIST */
};

/* Writes the contents and leaves `fd` open. Returns 0 or an errno. */
typedef int outfile_writer(int fd, const void *context);

/*
 * Returns 0, or the errno of the first failure, which leaves the folder as it was. A symbolic link is followed. A
 * device or FIFO is written to and never replaced.
 */
int outfile_save(struct outfile file, outfile_writer *writer, const void *context);

/* The errno that outfile_save would fail with before it wrote anything, or 0. Leaves nothing behind. */
int outfile_check(struct outfile file);

/* Whether the path is a device or FIFO. */
bool outfile_is_stream(const char *path);

#endif
