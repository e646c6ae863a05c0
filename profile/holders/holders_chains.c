#include "profile/holders/holders_chains.h"

#include "profile/holders/holders_shares.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

_Static_assert(WIRE_CENSUS_DEPTH_MAX + 1 <= HOLDERS_LINKS_MAX, "every release must be able to read the longest chain");

static uint32_t add_text(struct holders *holders, const char *text)
{
    return holders_add_text(holders, text, strlen(text));
}

static void add_link(struct holders *holders, uint32_t kind, const char *text)
{
    holders_add_link(holders, (struct holders_link){.kind = kind, .text = add_text(holders, text)});
}

/* A root that has a thread is two links: a variable follows its thread, and a ThreadLocal comes before it. */
static void add_node(struct holders *holders, const struct census *census, const struct census_node *node)
{
    bool has_thread = node->parent == 0 && node->thread != CENSUS_NO_TEXT;
    if (has_thread && node->kind == WIRE_LINK_LOCAL)
        add_link(holders, WIRE_LINK_THREAD, census_text(census, node->thread));
    add_link(holders, node->kind, census_text(census, node->text));
    if (has_thread && node->kind == WIRE_LINK_THREAD_LOCAL)
        add_link(holders, WIRE_LINK_THREAD, census_text(census, node->thread));
    holders->links[holders->link_count - 1].loop = add_text(holders, census_text(census, node->loop));
}

static void add_chain(struct holders *holders, const struct census *census, const struct holders_share *share)
{
    uint32_t path[WIRE_CENSUS_DEPTH_MAX];
    size_t depth = 0;
    for (uint32_t node = share->node; node != 0; node = census->nodes[node].parent)
        path[depth++] = node;
    size_t first = holders->link_count;
    if (depth == 0)
        add_link(holders, WIRE_LINK_UNKNOWN, "");
    while (depth > 0)
        add_node(holders, census, &census->nodes[path[--depth]]);
    holders_add_chain(holders, (struct holders_chain){.site = share->site,
                                                      .first = (uint32_t)first,
                                                      .length = (uint32_t)(holders->link_count - first),
                                                      .held = share->held});
}

static int by_node(const struct holders_share *a, const struct holders_share *b)
{
    return a->site != b->site ? (a->site > b->site) - (a->site < b->site) : (a->node > b->node) - (a->node < b->node);
}

static int largest_share_first(const void *left, const void *right, void *context)
{
    const struct holders_share *a = left, *b = right;
    const struct estimate *live = context;
    double first = a->held.bytes / live[a->site].bytes, second = b->held.bytes / live[b->site].bytes;
    return first != second ? (first < second) - (first > second) : by_node(a, b);
}

static int heavier_first(const void *left, const void *right)
{
    const struct holders_share *a = left, *b = right;
    return a->held.bytes != b->held.bytes ? (a->held.bytes < b->held.bytes) - (a->held.bytes > b->held.bytes)
                                          : by_node(a, b);
}

static void add_sites(struct holders *holders, const struct holders *sites, const struct holders_shares *shares)
{
    holders->young = sites->young;
    holders->site_count = sites->site_count;
    for (uint32_t i = 0; i < sites->site_count; i++) {
        struct holders_site *site = &holders->sites[i];
        site->site = add_text(holders, holders_text(sites, sites->sites[i].site));
        site->class_name = add_text(holders, holders_text(sites, sites->sites[i].class_name));
        site->basis = sites->sites[i].basis;
        site->live = site->drawn = shares->live[i];
        site->unreachable = shares->unreachable[i];
    }
}

struct holders *holders_chains_make(const struct holders_draw *draw, const struct profile *profile,
                                    const struct census *census, const struct places *places)
{
    struct holders_shares shares = holders_shares_of(draw, profile, census, places);
    qsort_r(shares.items, shares.count, sizeof *shares.items, largest_share_first, shares.live);
    shares.count = MIN(shares.count, HOLDERS_CHAINS_MAX);
    qsort(shares.items, shares.count, sizeof *shares.items, heavier_first);

    struct holders *holders = holders_new();
    const struct wire_census_end *totals = &census->totals;
    holders->time_ms = census->time_ms + (int64_t)(totals->walk_us / 1000);
    holders->walk.pauses = totals->pauses;
    holders->walk.longest_pause_us = totals->pause_us;
    holders->walk.total_pause_us = totals->total_pause_us;
    add_sites(holders, draw->sites, &shares);
    for (size_t i = 0; i < shares.count; i++)
        add_chain(holders, census, &shares.items[i]);
    free(shares.items);
    return holders;
}
