/* A profile to and from an HPROF file that loses nothing of it. docs/format.md gives the layout. */
#ifndef PROFILE_SNAPSHOT_SNAPSHOT_H
#define PROFILE_SNAPSHOT_SNAPSHOT_H

#include "profile/model/profile.h"

enum {
    SNAPSHOT_VERSION = 1
};

struct snapshot_options {
    bool gzip;
    bool pad;       /* to over 1 MiB, which VisualVM's Compare dialog asks for */
    bool gc_forced; /* sets the flag of that meaning in ALLOC_SITES */
};

/* Writes to a file, pipe or socket, and leaves it open. Returns 0, or the errno of the first failure. */
int snapshot_write(const struct profile *profile, int fd, struct snapshot_options options);

/*
 * Reads a snapshot, gzipped or not, from `fd` at its present offset, and leaves `fd` open. The bytes may come from
 * anyone. On failure returns NULL and sets `*error` to a sentence that the caller frees. It reads well after "FILE: ",
 * and tells apart a file that is cut short, damaged, of a newer version, an ordinary heap dump or not HPROF at all.
 */
struct profile *snapshot_read(int fd, char **error);

#endif
