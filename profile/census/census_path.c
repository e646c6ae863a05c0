#include "profile/census/census_path.h"

#include "profile/util/memory.h"
#include "wire/jdk_class.h"

static void add_links(struct census_path *path, const struct census *census, uint32_t holder, uint32_t id,
                      enum holders_style style)
{
    const struct census_node *node = &census->nodes[id];
    if (node->parent != 0)
        add_links(path, census, holder, node->parent, style);
    else
        path->root = link_words_root(node->kind);
    if (id == holder)
        path->holder = path->links.count;
    struct link link = {node->kind, census_text(census, node->text), census_text(census, node->thread),
                        census_text(census, node->loop)};
    link_words_add(&path->links, link, style);
}

struct census_path census_path_to(const struct census *census, uint32_t holder, uint32_t end, enum holders_style style)
{
    struct census_path path = {0};
    add_links(&path, census, holder, end, style);
    return path;
}

bool census_path_is_own_field(const struct census *census, uint32_t node)
{
    uint32_t kind = census->nodes[node].kind;
    return (kind == WIRE_LINK_FIELD || kind == WIRE_LINK_STATIC) &&
           !wire_is_jdk_class(census_text(census, census->nodes[node].text));
}

uint32_t census_path_holder_of(const struct census *census, uint32_t node)
{
    while (census->nodes[node].parent != 0 && !census_path_is_own_field(census, node))
        node = census->nodes[node].parent;
    return node;
}

struct census_path census_path_of_node(const struct census *census, uint32_t node, enum holders_style style)
{
    return census_path_to(census, census_path_holder_of(census, node), node, style);
}

struct census_path census_path_of_row(const struct census *census, const struct wire_census_row *row,
                                      enum holders_style style)
{
    /* A soft row starts at its reference, which says nothing of whose it is. */
    uint32_t holder = row->soft ? census_path_holder_of(census, (uint32_t)row->holder) : (uint32_t)row->holder;
    struct census_path path = census_path_to(census, holder, (uint32_t)row->end, style);
    if (row->rest)
        string_list_add(&path.links, memory_format(CENSUS_PATH_REST));
    return path;
}

json_t *census_path_holder_json(const struct census_path *path)
{
    return string_list_json(&(struct string_list){.items = path->links.items, .count = path->holder + 1});
}
