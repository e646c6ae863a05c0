/* Reads a profile back from a snapshot, and says what is wrong with a file that is not one. */
#ifndef PROFILE_SNAPSHOT_SNAPSHOT_READ_H
#define PROFILE_SNAPSHOT_SNAPSHOT_READ_H

#include "profile/model/profile.h"

/*
 * Reads a snapshot, gzipped or not, from `fd` at its present offset, and leaves `fd` open. The bytes may come from
 * anyone. On failure returns NULL and sets `*error` to a sentence that the caller frees. It reads well after "FILE: ",
 * and tells apart a file that is cut short, damaged, of a newer version, an ordinary heap dump or not HPROF at all.
 */
struct profile *snapshot_read(int fd, char **error);

/* The same, and tells a file that is damaged from one that a later try or a later release may read. */
struct profile *snapshot_read_judging(int fd, char **error, bool *damaged);

#endif
