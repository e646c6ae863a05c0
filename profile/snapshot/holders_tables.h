/* The tables that hold a profile's last search for holders, as entries for snapshot_tables. */
#ifndef PROFILE_SNAPSHOT_HOLDERS_TABLES_H
#define PROFILE_SNAPSHOT_HOLDERS_TABLES_H

#include "profile/snapshot/sample_tables.h"

enum {
    SNAPSHOT_SEARCH_SIZE = 5 * 8 + 1,
    SNAPSHOT_HOLDER_SITE_SIZE = 8 + 4 * SNAPSHOT_ESTIMATE_SIZE,
    SNAPSHOT_HOLDER_CHAIN_SIZE = 12 + SNAPSHOT_ESTIMATE_SIZE,
    SNAPSHOT_HOLDER_LINK_SIZE = 12,
};

size_t snapshot_count_searches(const struct profile *profile);
void snapshot_put_search(struct snapshot_out *out, size_t row);
void snapshot_get_search(struct snapshot_in *in);

size_t snapshot_count_holder_sites(const struct profile *profile);
void snapshot_put_holder_site(struct snapshot_out *out, size_t row);
void snapshot_get_holder_site(struct snapshot_in *in);

size_t snapshot_count_holder_links(const struct profile *profile);
void snapshot_put_holder_link(struct snapshot_out *out, size_t row);
void snapshot_get_holder_link(struct snapshot_in *in);

size_t snapshot_count_holder_chains(const struct profile *profile);
void snapshot_put_holder_chain(struct snapshot_out *out, size_t row);
void snapshot_get_holder_chain(struct snapshot_in *in);

#endif
