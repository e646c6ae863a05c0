/* One search for holders: the samples that an agent is asked about, and its answer so far. Plain data, with no I/O. */
#ifndef DAEMON_STORE_HOLDERS_QUERY_H
#define DAEMON_STORE_HOLDERS_QUERY_H

#include "profile/holders/holders_sites.h"
#include "profile/model/holders.h"

enum {
    SEARCH_BYTES_MAX = 4 << 20 /* of names and links; chains beyond that count as not found */
};

struct search;

/* Chooses sites and draws samples. On failure returns NULL and sets `*error`, a sentence that the caller frees. */
struct search *search_new(const struct profile *profile, struct holders_question question, uint64_t seed, char **error);

/* Takes NULL. */
void search_free(struct search *search);

/* What to tell the agent. It points into the search. */
struct wire_command search_command(const struct search *search, uint64_t max_pause_ms);

/* Takes a CHAIN or a WALK. Returns NULL, or a static phrase that says why the agent can't be trusted any further. */
const char *search_take(struct search *search, const struct wire_record *record);

/* The result, which the caller owns, or NULL if no WALK has come. Only search_free may follow. */
struct holders *search_finish(struct search *search, int64_t time_ms);

#endif
