#include "tools/report/report_census.h"

#include "tools/cli/units.h"
#include "tools/view/census_remarks.h"

#include <stdlib.h>
#include <string.h>

enum {
    CLASSES_MAX = 500
};

static const struct path_form page_form = {PATH_WORDS_USUAL_WIDTH, true};

/* Clears the path and the remarks. */
static json_t *line_json(const char *figure, const char *aside, struct census_path path, struct string_list remarks)
{
    struct string_list brief = path_words_shorten(&path, 0, path.links.count, page_form);
    json_t *json =
        json_pack("{s:s, s:s, s:o, s:s, s:o}", "figure", figure, "aside", aside, "brief", string_list_json(&brief),
                  "holder", path.links.items[path.holder], "remarks", string_list_json(&remarks));
    if (brief.count != path.links.count)
        json_object_set_new(json, "path", string_list_json(&path.links));
    string_list_clear(&brief);
    string_list_clear(&path.links);
    string_list_clear(&remarks);
    return json;
}

static struct words share_of(const struct census *census, uint64_t bytes)
{
    return units_share((double)bytes, (double)census->totals.bytes);
}

static json_t *row_json(const struct census *census, const struct wire_census_row *row)
{
    json_t *json =
        line_json(units_size((double)row->bytes).text, share_of(census, row->bytes).text,
                  census_path_of_row(census, row, HOLDERS_BRIEF), census_remarks_on(census, row, true, page_form));
    json_object_set_new(json, "node", json_integer((json_int_t)row->holder));
    return json;
}

static json_t *rows_json(const struct census *census, const struct census_view_rows *shown, bool soft)
{
    json_t *first = json_array(), *more = json_array();
    bool is_first[WIRE_CENSUS_ROWS_MAX] = {0};
    for (size_t i = 0; i < shown->count; i++) {
        json_array_append_new(first, row_json(census, shown->items[i]));
        is_first[shown->items[i] - census->rows] = true;
    }
    for (size_t i = 0; i < census->row_count; i++) {
        if (census->rows[i].soft == soft && !is_first[i])
            json_array_append_new(more, row_json(census, &census->rows[i]));
    }
    return json_pack("{s:o, s:o, s:s}", "first", first, "more", more, "other",
                     shown->other_bytes > 0 ? units_size((double)shown->other_bytes).text : "");
}

static json_t *classes_json(const struct census *census)
{
    json_t *classes = json_array();
    for (size_t id = 1; id < census->class_count && id <= CLASSES_MAX; id++) {
        const struct census_class *class = &census->classes[id];
        json_array_append_new(
            classes, json_pack("[s, s, s, s]", census_text(census, class->name), units_size((double)class->bytes).text,
                               share_of(census, class->bytes).text, units_whole(class->objects).text));
    }
    return classes;
}

static json_t *loaders_json(const struct census_view *view)
{
    json_t *all = json_array();
    for (size_t i = 0; i < view->loaders.count; i++) {
        const struct census_loader_class *class = &view->loaders.items[i];
        json_t *keepers = json_array();
        for (const struct wire_census_loaders *keeper = class->keepers; keeper < class->keepers + class->keeper_count;
             keeper++)
            json_array_append_new(keepers,
                                  line_json(units_whole(keeper->count).text, "kept by",
                                            census_path_of_node(view->census, (uint32_t)keeper->node, HOLDERS_BRIEF),
                                            (struct string_list){0}));
        json_array_append_new(all,
                              json_pack("{s:s, s:s, s:s, s:b, s:o}", "class", class->name, "count",
                                        units_whole(class->count).text, "classes", units_whole(class->classes).text,
                                        "notable", census_view_is_notable(class), "keepers", keepers));
    }
    return all;
}

/* The index of a node's own link among the names. */
static json_int_t name_of(const struct census *census, uint32_t id, struct intern *known, json_t *names)
{
    struct census_path path = census_path_to(census, id, id, HOLDERS_BRIEF);
    struct string_list own = {.items = path.links.items + path.holder, .count = path.links.count - path.holder};
    char *name = path_words_join(&own, page_form);
    uint32_t index = intern_add(known, name, strlen(name));
    if (index == json_array_size(names))
        json_array_append_new(names, json_string(name));
    free(name);
    string_list_clear(&path.links);
    return index;
}

static const char *kind_of(const struct census *census, uint32_t id)
{
    const struct census_node *node = &census->nodes[id];
    if (node->kind == WIRE_LINK_SOFT)
        return "soft";
    return census_path_is_own_field(census, id) ? "own" : "";
}

static json_t *tree_json(const struct census *census)
{
    struct intern known = {0};
    json_t *names = json_array(), *nodes = json_array();
    for (uint32_t id = 0; id < census->node_count; id++) {
        const struct census_node *node = &census->nodes[id];
        json_array_append_new(nodes, json_pack("[I, I, s, I, I, I]", (json_int_t)node->parent,
                                               name_of(census, id, &known, names), kind_of(census, id),
                                               (json_int_t)node->bytes, (json_int_t)node->objects,
                                               (json_int_t)node->direct_bytes));
    }
    intern_clear(&known);
    return json_pack("{s:o, s:o}", "names", names, "nodes", nodes);
}

json_t *report_census(const struct census_view *view)
{
    const struct census *census = view->census;
    return json_pack("{s:s, s:o, s:o, s:o, s:o, s:o}", "sentence", view->sentence, "strong",
                     rows_json(census, &view->strong, false), "soft", rows_json(census, &view->soft, true), "classes",
                     classes_json(census), "loaders", loaders_json(view), "tree", tree_json(census));
}

json_t *report_census_change(const struct census_diff_view *view)
{
    json_t *rows = json_array();
    for (const struct census_diff_row *row = view->diff.rows; row < view->diff.rows + view->shown; row++) {
        struct words change = units_change((double)census_diff_change(row).bytes, 0, true);
        struct words now = units_words("to %s", units_size((double)row->sums[CENSUS_AFTER].bytes).text);
        json_array_append_new(rows, line_json(change.text, now.text, census_diff_path(&view->diff, row, HOLDERS_BRIEF),
                                              census_diff_view_remarks(view, row, page_form)));
    }
    return json_pack("{s:s, s:o}", "sentence", view->sentence, "rows", rows);
}
