/* Writes a profile as an HPROF file that loses nothing of it. docs/format.md gives the layout. */
#ifndef PROFILE_SNAPSHOT_SNAPSHOT_WRITE_H
#define PROFILE_SNAPSHOT_SNAPSHOT_WRITE_H

#include "profile/model/profile.h"

struct snapshot_options {
    bool gzip;
    bool pad;       /* to over 1 MiB, which VisualVM's Compare dialog asks for */
    bool gc_forced; /* sets the flag of that meaning in ALLOC_SITES */
};

/* Writes to a file, pipe or socket, and leaves it open. Returns 0, or the errno of the first failure. */
int snapshot_write(const struct profile *profile, int fd, struct snapshot_options options);

#endif
