/*
 * The result of a search for holders: for some sites, the chains of references from a root to their samples. It has
 * texts of its own, so it stays as it is when its profile is pruned.
 */
#ifndef PROFILE_MODEL_HOLDERS_H
#define PROFILE_MODEL_HOLDERS_H

#include "profile/util/estimate.h"
#include "profile/util/intern.h"
#include "wire/records.h"

enum {
    HOLDERS_SITES_MAX = 64,
    HOLDERS_CHAINS_MAX = 4096,
    HOLDERS_LINKS_MAX = 100, /* in a chain */
    HOLDERS_NO_TEXT = 0,
};

/* Snapshots store these numbers. A census is always DONE; the limits are in the files of earlier releases. */
enum holders_end {
    HOLDERS_END_DONE = 0,
    HOLDERS_END_PAUSE = 1,
    HOLDERS_END_MEMORY = 2,
    HOLDERS_END_PASSES = 3,
};

struct holders_walk {
    uint64_t end; /* an enum holders_end */
    uint64_t pauses, longest_pause_us, total_pause_us;
};

/* A site and a class. */
struct holders_site {
    uint32_t site, class_name;   /* texts */
    struct estimate live, basis; /* of its live samples, as in a group_row */
    struct estimate drawn;       /* those that were searched: all of them, but in the files of earlier releases */
    struct estimate unreachable; /* those that no root led to */
};

struct holders_link {
    uint32_t kind; /* an enum wire_link_kind, but for LOOP */
    uint32_t text;
    uint32_t loop; /* a text: the fields that may follow it any number of times, with bars between them */
};

struct holders_chain {
    uint32_t site;
    uint32_t first, length; /* its links, root first; at least one */
    struct estimate held;
};

struct holders {
    int64_t time_ms; /* when the search ended, since 1970 */
    struct holders_walk walk;
    bool young; /* no collection had run, so young samples stand for live ones */
    struct intern texts;
    struct holders_site sites[HOLDERS_SITES_MAX];
    uint32_t site_count;
    struct holders_chain *chains; /* heaviest first */
    size_t chain_count, chain_capacity;
    struct holders_link *links;
    size_t link_count, link_capacity;
};

/* Has the empty text, and nothing else. */
struct holders *holders_new(void);

/* These two take NULL. */
void holders_free(struct holders *holders);
size_t holders_measure(const struct holders *holders);

/* Cleans and cuts it as symtab_add_string does. */
uint32_t holders_add_text(struct holders *holders, const char *bytes, size_t length);
const char *holders_text(const struct holders *holders, uint32_t id);

void holders_add_chain(struct holders *holders, struct holders_chain chain);
void holders_add_link(struct holders *holders, struct holders_link link);

/* What estimate_error needs for a part of the site's bytes. */
struct estimate holders_basis(const struct holders_site *site);

/* Whether the chain starts at a root. */
bool holders_is_complete(const struct holders *holders, const struct holders_chain *chain);

/* Whether the chain passes through a soft reference. */
bool holders_is_soft(const struct holders *holders, const struct holders_chain *chain);

#endif
