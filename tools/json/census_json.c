#include "tools/json/census_json.h"

#include "profile/census/census_path.h"
#include "profile/census/census_spread.h"
#include "tools/json/emit.h"
#include "tools/json/subject_json.h"

static json_t *class_json(const struct census *census, uint64_t id, uint64_t bytes, uint64_t objects)
{
    return json_pack("{s:s, s:o, s:o}", "class", census_text(census, census->classes[id].name), "bytes",
                     emit_count(bytes), "objects", emit_count(objects));
}

static json_t *node_path_json(const struct census *census, uint64_t node)
{
    struct census_path path = census_path_of_node(census, (uint32_t)node, HOLDERS_FULL);
    json_t *json = json_pack("{s:o, s:s}", "path", string_list_json(&path.links), "root", path.root);
    string_list_clear(&path.links);
    return json;
}

static json_t *share_json(double share)
{
    return share < 0 ? json_null() : json_real(share);
}

static json_t *spread_json(const struct census *census, const struct wire_census_row *row)
{
    struct census_spread spread = census_spread_of(census, row);
    json_t *field = spread.field
                        ? json_pack("{s:s, s:f}", "field", census_text(census, census->nodes[spread.field].text),
                                    "share", spread.field_share)
                        : json_null();
    return json_pack("{s:o, s:o, s:o, s:o, s:o}", "instances", emit_count(spread.instances.count),
                     "largest_instance_share", share_json(spread.instances.largest), "entries",
                     emit_count(spread.entries.count), "largest_entry_share", share_json(spread.entries.largest),
                     "main_field", field);
}

static json_t *sharers_json(const struct census *census, const struct wire_census_row *row)
{
    json_t *sharers = json_array();
    for (size_t i = 0; i < row->sharer_count; i++) {
        json_t *sharer = node_path_json(census, row->sharers[i].node);
        json_object_set_new(sharer, "bytes", emit_count(row->sharers[i].bytes));
        json_array_append_new(sharers, sharer);
    }
    return sharers;
}

static json_t *row_json(const struct census *census, const struct wire_census_row *row)
{
    json_t *classes = json_array();
    for (const struct wire_row_class *class = row->classes; class < row->classes + row->class_count; class ++)
        json_array_append_new(classes, class_json(census, class->class_id, class->bytes, class->objects));
    struct census_path path = census_path_of_row(census, row, HOLDERS_FULL);
    json_t *json =
        json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:s, s:b, s:b, s:o}", "path", string_list_json(&path.links),
                  "bytes", emit_count(row->bytes), "objects", emit_count(row->objects), "retained_bytes",
                  row->retained_bytes < 0 ? json_null() : json_integer(row->retained_bytes), "direct_bytes",
                  emit_count(row->direct_bytes), "classes", classes, "holder", census_path_holder_json(&path), "root",
                  path.root, "soft", row->soft, "rest", row->rest, "also_held_by", sharers_json(census, row));
    json_object_update_new(json, spread_json(census, row));
    string_list_clear(&path.links);
    return json;
}

static json_t *rows_json(const struct census *census, const struct census_view_rows *rows)
{
    json_t *json = json_array();
    for (size_t i = 0; i < rows->count; i++)
        json_array_append_new(json, row_json(census, rows->items[i]));
    return json;
}

static json_t *classes_json(const struct census_view *view)
{
    const struct census *census = view->census;
    json_t *json = json_array();
    for (size_t id = 1; id <= view->classes_shown; id++)
        json_array_append_new(json, class_json(census, id, census->classes[id].bytes, census->classes[id].objects));
    return json;
}

static json_t *loader_class_json(const struct census *census, const struct census_loader_class *class)
{
    json_t *keepers = json_array();
    for (size_t i = 0; i < class->keeper_count; i++) {
        json_t *keeper = node_path_json(census, class->keepers[i].node);
        json_object_set_new(keeper, "count", emit_count(class->keepers[i].count));
        json_object_set_new(keeper, "classes", emit_count(class->keepers[i].classes));
        json_array_append_new(keepers, keeper);
    }
    return json_pack("{s:s, s:o, s:o, s:o}", "class", class->name, "count", emit_count(class->count), "classes",
                     emit_count(class->classes), "kept_by", keepers);
}

static json_t *ms_json(uint64_t us)
{
    return emit_count(us / 1000 + (us % 1000 > 0));
}

static const char *cause_name(uint32_t cause)
{
    static const char *const names[] = {"asked", "heap_full", "confirm", "exit"};
    return names[cause < sizeof names / sizeof *names ? cause : WIRE_CENSUS_ASKED];
}

json_t *census_json_totals(const struct census *census)
{
    const struct wire_census_end *totals = &census->totals;
    json_t *json = json_pack(
        "{s:o, s:o, s:o, s:o, s:I, s:s, s:o, s:o, s:o, s:o, s:o, s:b, s:o, s:o, s:o}", "bytes",
        emit_count(totals->bytes), "objects", emit_count(totals->objects), "pause_ms", ms_json(totals->pause_us),
        "walk_ms", ms_json(totals->walk_us), "time_ms", (json_int_t)census->time_ms, "cause", cause_name(census->cause),
        "direct_bytes", emit_count(totals->direct_bytes), "soft_bytes", emit_count(totals->soft_bytes), "pauses",
        emit_count(totals->pauses), "total_pause_ms", ms_json(totals->total_pause_us), "walk_bytes",
        emit_count(totals->walk_bytes), "forked", totals->forked, "heap_used_bytes", emit_count(census->heap_used),
        "heap_max_bytes", emit_count(census->heap_max), "unread_references", emit_count(totals->unread));
    emit_estimate(json, "unreached", &census->unreached, &census->unreached);
    return json;
}

json_t *census_json(const struct census_view *view)
{
    const struct census *census = view->census;
    json_t *totals = census_json_totals(census);
    json_object_set_new(totals, "unexplained_bytes", emit_count(view->unexplained_bytes));
    if (view->options.by_class)
        return subject_json(&view->subject,
                            json_pack("{s:o, s:s, s:o, s:o}", "census", totals, "by", "class", "rows",
                                      classes_json(view), "other_bytes", emit_count(view->other_class_bytes)));
    json_t *loaders = json_array();
    for (size_t i = 0; i < view->loaders.count; i++)
        json_array_append_new(loaders, loader_class_json(census, &view->loaders.items[i]));
    return subject_json(&view->subject,
                        json_pack("{s:o, s:s, s:o, s:o, s:o, s:o, s:o}", "census", totals, "by", "holder", "rows",
                                  rows_json(census, &view->strong), "other_bytes", emit_count(view->strong.other_bytes),
                                  "soft_rows", rows_json(census, &view->soft), "other_soft_bytes",
                                  emit_count(view->soft.other_bytes), "loaders", loaders));
}
