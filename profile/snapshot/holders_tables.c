/* Each of these tables refers only to those before it, so each row is checked as it is read. */
#include "profile/snapshot/holders_tables.h"

#include <string.h>

enum {
    SEARCH_SIZE = 5 * 8 + 1,
    SITE_SIZE = 8 + 4 * ROW_ESTIMATE_SIZE,
    CHAIN_SIZE = 12 + ROW_ESTIMATE_SIZE,
    LINK_SIZE = 12,
};

static void put_text(struct encoder *out, const struct profile *profile, uint32_t text)
{
    hprof_put(out->writer, 4, encoder_name(out, holders_text(profile->holders, text)));
}

static uint32_t get_text(struct decoder *in, struct profile *profile)
{
    const char *text = decoder_name(in, hprof_get(in->reader, 4));
    return holders_add_text(profile->holders, text, strlen(text));
}

static uint32_t get_pool(struct decoder *in, struct profile *profile)
{
    char pool[THREADS_NAME_SIZE];
    threads_fold(decoder_name(in, hprof_get(in->reader, 4)), pool);
    return holders_add_text(profile->holders, pool, strlen(pool));
}

static bool has_search(struct decoder *in, const struct profile *profile)
{
    return hprof_require(in->reader, profile->holders != NULL, "a holder has no search");
}

static size_t count_searches(const struct profile *profile)
{
    return profile->holders != NULL;
}

static void put_search(struct encoder *out, const struct profile *profile, size_t row)
{
    (void)row;
    const struct holders *holders = profile->holders;
    hprof_put(out->writer, 8, (uint64_t)holders->time_ms);
    hprof_put(out->writer, 8, holders->walk.end);
    hprof_put(out->writer, 8, holders->walk.pauses);
    hprof_put(out->writer, 8, holders->walk.longest_pause_us);
    hprof_put(out->writer, 8, holders->walk.total_pause_us);
    hprof_put(out->writer, 1, holders->young);
}

static void get_search(struct decoder *in, struct profile *profile)
{
    if (!hprof_require(in->reader, !profile->holders, "it has two searches for holders"))
        return;
    struct holders *holders = profile->holders = holders_new();
    holders->time_ms = row_get_count(in);
    holders->walk.end = (uint64_t)row_get_count(in);
    holders->walk.pauses = (uint64_t)row_get_count(in);
    holders->walk.longest_pause_us = (uint64_t)row_get_count(in);
    holders->walk.total_pause_us = (uint64_t)row_get_count(in);
    holders->young = hprof_get(in->reader, 1) != 0;
}

static size_t count_sites(const struct profile *profile)
{
    return profile->holders ? profile->holders->site_count : 0;
}

static void put_site(struct encoder *out, const struct profile *profile, size_t row)
{
    const struct holders_site *site = &profile->holders->sites[row];
    put_text(out, profile, site->site);
    put_text(out, profile, site->class_name);
    row_put_estimate(out, &site->live);
    row_put_estimate(out, &site->basis);
    row_put_estimate(out, &site->drawn);
    row_put_estimate(out, &site->unreachable);
}

static void get_site(struct decoder *in, struct profile *profile)
{
    struct holders *holders = profile->holders;
    if (!has_search(in, profile) ||
        !hprof_require(in->reader, holders->site_count < HOLDERS_SITES_MAX, "a search has too many sites"))
        return;
    struct holders_site *site = &holders->sites[holders->site_count++];
    site->site = get_text(in, profile);
    site->class_name = get_text(in, profile);
    site->live = row_get_estimate(in);
    site->basis = row_get_estimate(in);
    site->drawn = row_get_estimate(in);
    site->unreachable = row_get_estimate(in);
}

static size_t count_links(const struct profile *profile)
{
    return profile->holders ? profile->holders->link_count : 0;
}

static void put_link(struct encoder *out, const struct profile *profile, size_t row)
{
    const struct holders_link *link = &profile->holders->links[row];
    hprof_put(out->writer, 4, link->kind);
    put_text(out, profile, link->text);
    put_text(out, profile, link->loop);
}

static void get_link(struct decoder *in, struct profile *profile)
{
    if (!has_search(in, profile))
        return;
    struct holders_link link = {.kind = (uint32_t)hprof_get(in->reader, 4)};
    link.text = link.kind == WIRE_LINK_THREAD ? get_pool(in, profile) : get_text(in, profile);
    link.loop = get_text(in, profile);
    holders_add_link(profile->holders, link);
}

static size_t count_chains(const struct profile *profile)
{
    return profile->holders ? profile->holders->chain_count : 0;
}

static void put_chain(struct encoder *out, const struct profile *profile, size_t row)
{
    const struct holders_chain *chain = &profile->holders->chains[row];
    hprof_put(out->writer, 4, chain->site);
    hprof_put(out->writer, 4, chain->first);
    hprof_put(out->writer, 4, chain->length);
    row_put_estimate(out, &chain->held);
}

static void get_chain(struct decoder *in, struct profile *profile)
{
    struct holders *holders = profile->holders;
    struct holders_chain chain = {.site = (uint32_t)hprof_get(in->reader, 4)};
    chain.first = (uint32_t)hprof_get(in->reader, 4);
    chain.length = (uint32_t)hprof_get(in->reader, 4);
    chain.held = row_get_estimate(in);
    if (has_search(in, profile) && hprof_require(in->reader, chain.site < holders->site_count, "a chain has no site") &&
        hprof_require(in->reader, holders->chain_count < HOLDERS_CHAINS_MAX, "a search has too many chains") &&
        hprof_require(in->reader,
                      chain.length > 0 && chain.length <= HOLDERS_LINKS_MAX &&
                          (size_t)chain.first + chain.length <= holders->link_count,
                      "a chain's links are out of range"))
        holders_add_chain(holders, chain);
}

const struct row_table holders_tables[] = {
    {"holderSearch", SEARCH_SIZE, count_searches, put_search, get_search},
    {"holderSites", SITE_SIZE, count_sites, put_site, get_site},
    {"holderLinks", LINK_SIZE, count_links, put_link, get_link},
    {"holderChains", CHAIN_SIZE, count_chains, put_chain, get_chain},
    {0},
};
