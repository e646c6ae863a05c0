/* Each of these tables refers only to those before it, so each row is checked as it is read. */
#include "profile/snapshot/holders_tables.h"

#include "profile/model/holders.h"

#include <string.h>

static void put_text(struct snapshot_out *out, uint32_t text)
{
    hprof_put(out->writer, 4, snapshot_out_name(out, holders_text(out->profile->holders, text)));
}

static uint32_t get_text(struct snapshot_in *in)
{
    const char *text = snapshot_in_name(in, hprof_get(in->reader, 4));
    return holders_add_text(in->profile->holders, text, strlen(text));
}

static uint32_t get_pool(struct snapshot_in *in)
{
    char pool[THREADS_NAME_SIZE];
    threads_fold(snapshot_in_name(in, hprof_get(in->reader, 4)), pool);
    return holders_add_text(in->profile->holders, pool, strlen(pool));
}

static bool has_search(struct snapshot_in *in)
{
    return hprof_require(in->reader, in->profile->holders != NULL, "a holder has no search");
}

size_t snapshot_count_searches(const struct profile *profile)
{
    return profile->holders != NULL;
}

void snapshot_put_search(struct snapshot_out *out, size_t row)
{
    (void)row;
    const struct holders *holders = out->profile->holders;
    hprof_put(out->writer, 8, (uint64_t)holders->time_ms);
    hprof_put(out->writer, 8, holders->walk.end);
    hprof_put(out->writer, 8, holders->walk.pauses);
    hprof_put(out->writer, 8, holders->walk.longest_pause_us);
    hprof_put(out->writer, 8, holders->walk.total_pause_us);
    hprof_put(out->writer, 1, holders->young);
}

void snapshot_get_search(struct snapshot_in *in)
{
    if (!hprof_require(in->reader, !in->profile->holders, "it has two searches for holders"))
        return;
    struct holders *holders = in->profile->holders = holders_new();
    holders->time_ms = snapshot_get_count(in);
    holders->walk.end = (uint64_t)snapshot_get_count(in);
    holders->walk.pauses = (uint64_t)snapshot_get_count(in);
    holders->walk.longest_pause_us = (uint64_t)snapshot_get_count(in);
    holders->walk.total_pause_us = (uint64_t)snapshot_get_count(in);
    holders->young = hprof_get(in->reader, 1) != 0;
}

size_t snapshot_count_holder_sites(const struct profile *profile)
{
    return profile->holders ? profile->holders->site_count : 0;
}

void snapshot_put_holder_site(struct snapshot_out *out, size_t row)
{
    const struct holders_site *site = &out->profile->holders->sites[row];
    put_text(out, site->site);
    put_text(out, site->class_name);
    snapshot_put_estimate(out, &site->live);
    snapshot_put_estimate(out, &site->basis);
    snapshot_put_estimate(out, &site->drawn);
    snapshot_put_estimate(out, &site->unreachable);
}

void snapshot_get_holder_site(struct snapshot_in *in)
{
    struct holders *holders = in->profile->holders;
    if (!has_search(in) ||
        !hprof_require(in->reader, holders->site_count < HOLDERS_SITES_MAX, "a search has too many sites"))
        return;
    struct holders_site *site = &holders->sites[holders->site_count++];
    site->site = get_text(in);
    site->class_name = get_text(in);
    site->live = snapshot_get_estimate(in);
    site->basis = snapshot_get_estimate(in);
    site->drawn = snapshot_get_estimate(in);
    site->unreachable = snapshot_get_estimate(in);
}

size_t snapshot_count_holder_links(const struct profile *profile)
{
    return profile->holders ? profile->holders->link_count : 0;
}

void snapshot_put_holder_link(struct snapshot_out *out, size_t row)
{
    const struct holders_link *link = &out->profile->holders->links[row];
    hprof_put(out->writer, 4, link->kind);
    put_text(out, link->text);
    put_text(out, link->loop);
}

void snapshot_get_holder_link(struct snapshot_in *in)
{
    if (!has_search(in))
        return;
    struct holders_link link = {.kind = (uint32_t)hprof_get(in->reader, 4)};
    link.text = link.kind == WIRE_LINK_THREAD ? get_pool(in) : get_text(in);
    link.loop = get_text(in);
    holders_add_link(in->profile->holders, link);
}

size_t snapshot_count_holder_chains(const struct profile *profile)
{
    return profile->holders ? profile->holders->chain_count : 0;
}

void snapshot_put_holder_chain(struct snapshot_out *out, size_t row)
{
    const struct holders_chain *chain = &out->profile->holders->chains[row];
    hprof_put(out->writer, 4, chain->site);
    hprof_put(out->writer, 4, chain->first);
    hprof_put(out->writer, 4, chain->length);
    snapshot_put_estimate(out, &chain->held);
}

void snapshot_get_holder_chain(struct snapshot_in *in)
{
    struct holders *holders = in->profile->holders;
    struct holders_chain chain = {.site = (uint32_t)hprof_get(in->reader, 4)};
    chain.first = (uint32_t)hprof_get(in->reader, 4);
    chain.length = (uint32_t)hprof_get(in->reader, 4);
    chain.held = snapshot_get_estimate(in);
    if (has_search(in) && hprof_require(in->reader, chain.site < holders->site_count, "a chain has no site") &&
        hprof_require(in->reader, holders->chain_count < HOLDERS_CHAINS_MAX, "a search has too many chains") &&
        hprof_require(in->reader,
                      chain.length > 0 && chain.length <= WIRE_LINKS_MAX &&
                          (size_t)chain.first + chain.length <= holders->link_count,
                      "a chain's links are out of range"))
        holders_add_chain(holders, chain);
}
