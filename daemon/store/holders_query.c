#include "daemon/store/holders_query.h"

#include "profile/holders/holders_draw.h"
#include "profile/util/memory.h"
#include "profile/util/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Of the chains, those that are left for the samples that end up in none: one for each site. */
enum {
    ANSWERED_CHAINS_MAX = HOLDERS_CHAINS_MAX - HOLDERS_SITES_MAX
};

struct holders_query {
    struct holders *holders;
    struct holders_draw draw;
    uint64_t numbers[HOLDERS_DRAWN_MAX];
    struct intern keys;          /* by chain: its site, and its links without their loops */
    struct holders_set *members; /* by chain */
    size_t member_capacity;
    struct holders_set unreachable, held;
    bool walked, overflowed;
};

struct path {
    struct holders_link links[WIRE_LINKS_MAX];
    uint32_t length;
};

struct holders_query *holders_query_new(const struct profile *profile, struct holders_question question, uint64_t seed,
                                        char **error)
{
    struct group_rows rows = holders_sites_choose(profile, question, error);
    struct holders_query *query = NULL;
    if (rows.count > 0) {
        query = memory_new(1, sizeof *query);
        query->holders = holders_new();
        holders_draw(&query->draw, query->holders, profile, rows, question.app, seed);
        for (size_t i = 0; i < query->draw.count; i++)
            query->numbers[i] = query->draw.picks[i].number;
    }
    free(rows.items);
    return query;
}

void holders_query_free(struct holders_query *query)
{
    if (!query)
        return;
    holders_free(query->holders);
    intern_clear(&query->keys);
    free(query->members);
    free(query);
}

struct wire_command holders_query_command(const struct holders_query *query, uint64_t max_pause_ms)
{
    return (struct wire_command){.verb = WIRE_HOLDERS,
                                 .interval = -1,
                                 .rate = -1,
                                 .max_pause_ms = max_pause_ms,
                                 .count = query->draw.count,
                                 .numbers = query->numbers};
}

/* The fields of both loops, each once, or as many of them as a text holds. */
static uint32_t unite(struct holders *holders, uint32_t loop, uint32_t other)
{
    if (loop == HOLDERS_NO_TEXT || other == HOLDERS_NO_TEXT || loop == other)
        return loop == HOLDERS_NO_TEXT ? other : loop;
    char all[SYMTAB_TEXT_MAX + 3], field[SYMTAB_TEXT_MAX + 3];
    size_t length = (size_t)snprintf(all, sizeof all, "|%s|", holders_text(holders, loop));
    for (const char *at = holders_text(holders, other); *at; at += *at == '|') {
        size_t size = strcspn(at, "|");
        snprintf(field, sizeof field, "|%.*s|", (int)size, at);
        if (!strstr(all, field) && length + size + 1 < sizeof all)
            length = (size_t)(stpcpy(all + length, field + 1) - all);
        at += size;
    }
    return holders_add_text(holders, all + 1, length - 2);
}

static void read_path(struct path *path, struct holders *holders, const struct wire_chain *chain)
{
    path->length = 0;
    for (const struct wire_link *link = chain->links; link < chain->links + chain->length; link++) {
        char name[SYMTAB_TEXT_MAX + 1], pool[THREADS_NAME_SIZE];
        struct wire_text text = link->text;
        if (link->kind == WIRE_LINK_THREAD) {
            text_clean(name, sizeof name, text.bytes, text.length);
            threads_fold(name, pool);
            text = (struct wire_text){pool, strlen(pool)};
        }
        uint32_t id = holders_add_text(holders, text.bytes, text.length);
        uint32_t kind = link->kind < UINT32_MAX ? (uint32_t)link->kind : UINT32_MAX;
        if (kind != WIRE_LINK_LOOP)
            path->links[path->length++] = (struct holders_link){.kind = kind, .text = id};
        else if (path->length > 0)
            path->links[path->length - 1].loop = unite(holders, path->links[path->length - 1].loop, id);
    }
}

/* Adds the path as a chain of the site, or merges it with an equal one. Returns that chain's samples. */
static struct holders_set *add_path(struct holders_query *query, uint32_t site, const struct path *path)
{
    struct holders *holders = query->holders;
    uint32_t key[1 + 2 * WIRE_LINKS_MAX] = {site};
    for (uint32_t i = 0; i < path->length; i++) {
        key[1 + 2 * i] = path->links[i].kind;
        key[2 + 2 * i] = path->links[i].text;
    }
    uint32_t id = intern_add(&query->keys, key, (1 + 2 * (size_t)path->length) * sizeof *key);
    if (id == holders->chain_count) {
        query->members = memory_grow(query->members, &query->member_capacity, id + 1, sizeof *query->members);
        query->members[id] = (struct holders_set){0};
        holders_add_chain(holders, (struct holders_chain){
                                       .site = site, .first = (uint32_t)holders->link_count, .length = path->length});
        for (uint32_t i = 0; i < path->length; i++)
            holders_add_link(holders, path->links[i]);
    }
    struct holders_link *links = &holders->links[holders->chains[id].first];
    for (uint32_t i = 0; i < path->length; i++)
        links[i].loop = unite(holders, links[i].loop, path->links[i].loop);
    return &query->members[id];
}

static bool has_room(struct holders_query *query)
{
    query->overflowed |= query->holders->chain_count >= ANSWERED_CHAINS_MAX ||
                         holders_measure(query->holders) + query->keys.bytes > HOLDERS_QUERY_BYTES_MAX;
    return !query->overflowed;
}

static void add_members(struct holders_query *query, uint32_t site, const struct path *path,
                        const struct holders_set *set)
{
    struct holders_set *members = NULL;
    for (size_t i = 0; i < query->draw.count; i++) {
        if (!set->has[i] || query->draw.picks[i].site != site)
            continue;
        members = members ? members : add_path(query, site, path);
        members->has[i] = query->held.has[i] = true;
    }
}

/* Returns false if the chain has a sample that was not asked for. */
static bool mark(const struct holders_query *query, const struct wire_chain *chain, struct holders_set *set)
{
    size_t at = 0;
    for (size_t i = 0; i < chain->count; i++) {
        while (at < query->draw.count && query->numbers[at] < chain->numbers[i])
            at++;
        if (at == query->draw.count || query->numbers[at] != chain->numbers[i])
            return false;
        set->has[at] = true;
    }
    return true;
}

static const char *take_chain(struct holders_query *query, const struct wire_chain *chain)
{
    struct holders_set set = {0};
    if (chain->length == 0 || chain->links[0].kind == WIRE_LINK_LOOP)
        return "a chain has no start";
    bool unmet = chain->links[0].kind == WIRE_LINK_UNREACHABLE;
    if (!mark(query, chain, unmet ? &query->unreachable : &set))
        return "a chain holds a sample that was not asked for";
    if (unmet || !has_room(query))
        return NULL;
    struct path path;
    read_path(&path, query->holders, chain);
    for (uint32_t site = 0; site < query->holders->site_count && has_room(query); site++)
        add_members(query, site, &path, &set);
    return NULL;
}

const char *holders_query_take(struct holders_query *query, const struct wire_record *record)
{
    if (query->walked)
        return "a search goes on after its end";
    if (record->type == WIRE_CHAIN)
        return take_chain(query, &record->chain);
    query->walked = true;
    query->holders->walk = record->walk;
    return NULL;
}

static int heavier_first(const void *left, const void *right)
{
    const struct holders_chain *a = left, *b = right;
    if (a->held.bytes != b->held.bytes)
        return a->held.bytes > b->held.bytes ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

struct holders *holders_query_finish(struct holders_query *query, int64_t time_ms)
{
    if (!query->walked)
        return NULL;
    struct holders *holders = query->holders;
    struct holders_set missing = {0};
    for (size_t i = 0; i < query->draw.count; i++) {
        query->unreachable.has[i] &= !query->held.has[i];
        missing.has[i] = !query->held.has[i] && !query->unreachable.has[i];
    }
    for (uint32_t site = 0; site < holders->site_count; site++) {
        add_members(query, site, &(struct path){{{.kind = WIRE_LINK_UNKNOWN}}, 1}, &missing);
        holders->sites[site].unreachable = holders_draw_estimate(&query->draw, site, &query->unreachable);
    }
    for (size_t i = 0; i < holders->chain_count; i++)
        holders->chains[i].held = holders_draw_estimate(&query->draw, holders->chains[i].site, &query->members[i]);
    if (holders->chain_count > 0)
        qsort(holders->chains, holders->chain_count, sizeof *holders->chains, heavier_first);
    if (query->overflowed)
        holders->walk.end = WIRE_WALK_MEMORY;
    holders->time_ms = time_ms;
    query->holders = NULL;
    return holders;
}
