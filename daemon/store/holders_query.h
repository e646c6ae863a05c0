/* One search for holders: the samples that an agent is asked about, and its answer so far. Plain data, with no I/O. */
#ifndef DAEMON_STORE_HOLDERS_QUERY_H
#define DAEMON_STORE_HOLDERS_QUERY_H

#include "profile/holders/holders_sites.h"
#include "profile/model/holders.h"

enum {
    HOLDERS_QUERY_BYTES_MAX = 4 << 20 /* of names and links; chains beyond that count as not found */
};

struct holders_query;

/* Chooses sites and draws samples. On failure returns NULL and sets `*error`, a sentence that the caller frees. */
struct holders_query *holders_query_new(const struct profile *profile, struct holders_question question, uint64_t seed,
                                        char **error);

/* Takes NULL. */
void holders_query_free(struct holders_query *query);

/* What to tell the agent. It points into the search. */
struct wire_command holders_query_command(const struct holders_query *query, uint64_t max_pause_ms);

/* Takes a CHAIN or a WALK. Returns NULL, or a static phrase that says why the agent can't be trusted any further. */
const char *holders_query_take(struct holders_query *query, const struct wire_record *record);

/* The result, which the caller owns, or NULL if no WALK has come. Only holders_query_free may follow. */
struct holders *holders_query_finish(struct holders_query *query, int64_t time_ms);

#endif
