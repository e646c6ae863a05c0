/* Watches a profile for new highs, and keeps its peaks (profile/model/peak.h) whole as its samples die. */
#ifndef DAEMON_STORE_PEAK_WATCH_H
#define DAEMON_STORE_PEAK_WATCH_H

#include "daemon/store/garbage.h"
#include "wire/records.h"

/* Starts zeroed. */
struct peak_watch {
    bool sweeping; /* deaths have arrived since the last look */
    bool examined; /* a collection has, and the status that follows it has not */
};

/* Takes a new peak if the profile is clearly higher than before. Reads all samples, and skips tombstones. */
void peak_watch_look(struct profile *profile, struct garbage *garbage);

/*
 * Whether to look now: before a record of this type is applied, or for a status, after. That is twice for each
 * collection, when the young bytes and when the live bytes are at their highest.
 */
bool peak_watch_is_due(struct peak_watch *watch, enum wire_type type);

/* A sample has died. A peak keeps at most `most` of those. */
void peak_watch_bury(struct profile *profile, const struct heap_sample *sample, size_t most);

/* A replay has replaced the profile's samples: those of `old` that it lacks have died. */
void peak_watch_replace(struct profile *profile, const struct heap_samples *old, size_t most);

#endif
