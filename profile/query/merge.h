/* The sum of several JVMs' profiles, which the views read as they read one. docs/snapshots.md says what each figure
 * means. */
#ifndef PROFILE_QUERY_MERGE_H
#define PROFILE_QUERY_MERGE_H

#include "profile/model/profile.h"

struct merge;

struct merge *merge_new(void);

/*
 * Copies what it needs, so the part can be freed at once. Samples of one JVM must not count twice: if an earlier part
 * was of this JVM, it adds nothing, sets `*twin` to that part's index and returns false.
 */
bool merge_add(struct merge *merge, const struct profile *part, size_t *twin);

/* Frees the merge. The caller owns the sum, which has no history, peaks, holders or censuses, and whose samples are
 * numbered anew. */
struct profile *merge_finish(struct merge *merge);

#endif
