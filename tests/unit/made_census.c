#include "tests/unit/made_census.h"

#include "profile/util/memory.h"

#include <check.h>
#include <stdlib.h>
#include <string.h>

static uint32_t text_of(struct census *census, const char *text)
{
    return census_add_text(census, text, strlen(text));
}

static uint32_t child_of(struct census *census, uint32_t parent, char *link)
{
    struct census_node node = {.parent = parent, .kind = parent ? WIRE_LINK_FIELD : WIRE_LINK_STATIC, .instances = 1};
    char *thread = strchr(link, '@');
    if (thread) {
        *thread++ = '\0';
        node.kind = WIRE_LINK_LOCAL;
        node.thread = text_of(census, thread);
    } else if (*link == '~' || *link == '[') {
        node.kind = *link == '~' ? WIRE_LINK_SOFT : WIRE_LINK_ELEMENT;
        link += *link == '~' ? 1 : 2;
    }
    node.text = text_of(census, link);
    for (uint32_t id = 1; id < census->node_count; id++) {
        const struct census_node *known = &census->nodes[id];
        if (known->parent == parent && known->text == node.text && known->thread == node.thread)
            return id;
    }
    ck_assert_pstr_eq(census_add_node(census, node), NULL);
    return (uint32_t)census->node_count - 1;
}

uint32_t made_census_node(struct census *census, const char *path)
{
    char *copy = memory_format("%s", path), *rest = NULL;
    uint32_t node = 0;
    for (char *link = strtok_r(copy, " ", &rest); link; link = strtok_r(NULL, " ", &rest))
        node = child_of(census, node, link);
    free(copy);
    return node;
}

struct census_node *made_census_put(struct census *census, const char *path, uint64_t bytes)
{
    uint32_t end = made_census_node(census, path);
    for (uint32_t id = end;; id = census->nodes[id].parent) {
        census->nodes[id].bytes += bytes;
        census->nodes[id].largest_bytes += bytes;
        census->nodes[id].objects += bytes / 100;
        if (id == 0)
            break;
    }
    census->totals.bytes += bytes;
    census->totals.objects += bytes / 100;
    census->totals.soft_bytes += strchr(path, '~') ? bytes : 0;
    return &census->nodes[end];
}

struct wire_census_row *made_census_row(struct census *census, const char *holder, const char *more)
{
    char *end = memory_format("%s %s", holder, more);
    struct wire_census_row row = {.holder = made_census_node(census, holder), .retained_bytes = -1};
    row.end = made_census_node(census, end);
    row.soft = strchr(holder, '~');
    row.bytes = census->nodes[row.holder].bytes;
    row.objects = census->nodes[row.holder].objects;
    free(end);
    ck_assert_pstr_eq(census_add_row(census, &row), NULL);
    return &census->rows[census->row_count - 1];
}

uint32_t made_census_class(struct census *census, const char *name)
{
    uint32_t text = text_of(census, name), id = 1;
    while (id < census->class_count && census->classes[id].name != text)
        id++;
    if (id == census->class_count)
        ck_assert_pstr_eq(census_add_class(census, (struct census_class){.name = text}), NULL);
    return id;
}
