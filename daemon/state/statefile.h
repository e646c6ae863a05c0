/*
 * The files of the state folder. A JVM has one snapshot: ID.hprof.gz, a checkpoint, or ID.hprof, a post-mortem.
 * ID.json repeats its summary, and counts only while it names the snapshot's size and time.
 */
#ifndef DAEMON_STATE_STATEFILE_H
#define DAEMON_STATE_STATEFILE_H

#include "profile/query/summary.h"
#include "profile/snapshot/snapshot_read.h"
#include "profile/snapshot/snapshot_write.h"

/* A snapshot in the folder. All zero for none. */
struct statefile {
    bool checkpoint;
    uint64_t bytes;   /* with its summary */
    int64_t saved_ms; /* by clocks_now_ms */
};

/* The newer one, should a killed daemon have left both kinds. */
struct statefile statefile_find(const char *dir, const char *id);

/* Replaces the JVM's files; gzip makes a checkpoint. Returns 0, or an errno and leaves them as they were. */
int statefile_write(const char *dir, const struct profile *profile, struct snapshot_options options);

/* Sets a damaged snapshot aside, and leaves any other where it is. Says why when it returns NULL. */
struct profile *statefile_read(const char *dir, const char *id);

/* statefile_read in two steps. The first takes the time, changes nothing, and may run on any thread. */
struct statefile_fetched {
    char *path; /* NULL once it is accepted or discarded */
    struct profile *profile;
    int open_errno;
    char *error;
    bool damaged;
};
struct statefile_fetched statefile_fetch(const char *dir, const char *id);
struct profile *statefile_accept(const char *dir, const char *id, struct statefile_fetched *fetched);
void statefile_discard(struct statefile_fetched *fetched);

/* A new summary. Reads the snapshot only when it must, and fails as statefile_read. */
struct summary *statefile_summary(const char *dir, const char *id);

void statefile_remove(const char *dir, const char *id);

#endif
