/* Writes a profile as gzipped pprof, with the sample types of a Go heap profile. */
#ifndef PROFILE_PPROF_H
#define PROFILE_PPROF_H

#include "profile/profile.h"

struct pprof_options {
    bool allocations;             /* the default sample type is alloc_space, and not inuse_space */
    const struct profile *before; /* unless NULL, every value is the change since this profile of the same JVM */
};

/* Returns 0 or an errno, and leaves `fd` open. */
int pprof_write(const struct profile *profile, int fd, struct pprof_options options);

#endif
