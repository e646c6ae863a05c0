#include "tools/json/diff_json.h"

#include "tools/json/census_diff_json.h"
#include "tools/json/emit.h"
#include "tools/json/subject_json.h"

static void set_side(json_t *object, const char *live, const char *allocated, const struct group_row *side)
{
    emit_estimate(object, live, &side->live, &side->basis);
    emit_estimate(object, allocated, &side->allocated, &side->allocated);
}

static json_t *with_change(json_t *object, const struct diff_row *row)
{
    json_object_set_new(object, "live_bytes_change", emit_number(row->after.live.bytes - row->before.live.bytes));
    json_object_set_new(object, "live_bytes_change_error", emit_number(row->live_error));
    json_object_set_new(object, "unsettled_bytes", emit_number(diff_doubt_bytes(row)));
    json_object_set_new(object, "alloc_bytes_change",
                        emit_number(row->after.allocated.bytes - row->before.allocated.bytes));
    json_object_set_new(object, "alloc_bytes_change_error", emit_number(row->allocated_error));
    json_object_set_new(object, "within_error", json_boolean(diff_within_error(row)));
    set_side(object, "old_live", "old_alloc", &row->before);
    set_side(object, "new_live", "new_alloc", &row->after);
    return object;
}

static json_t *row_json(const struct diff_view *view, const struct diff_row *row)
{
    struct diff_view_name name = diff_view_name(view, row, row->in_after);
    json_t *object = json_pack("{s:s, s:s, s:I}", "site", name.site, "class", name.class_name, "samples",
                               (json_int_t)group_samples(&row->before) + (json_int_t)group_samples(&row->after));
    with_change(object, row);
    emit_stack(object, name.profile, name.origin);
    json_object_set_new(object, "moved", json_boolean(row->moved));
    json_object_set_new(object, "summed", json_boolean(row->summed));
    json_object_set_new(object, "old_site",
                        row->in_before ? json_string(diff_view_name(view, row, false).site) : json_null());
    json_object_set_new(object, "renamed", json_boolean(row->renamed));
    json_object_set_new(object, "old_class",
                        row->in_before ? json_string(diff_view_name(view, row, false).class_name) : json_null());
    return object;
}

json_t *diff_json(const struct diff_view *view)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < view->shown; i++)
        json_array_append_new(rows, row_json(view, &view->rows.items[i]));
    return subject_json(&view->after.subject,
                        json_pack("{s:o, s:o, s:b, s:s, s:o, s:o*}", "totals",
                                  with_change(json_object(), &view->rows.total), "old",
                                  summary_json(view->before.subject.summary), "same_jvm", view->rows.same_jvm, "sort",
                                  view->grouping.order == GROUP_ALLOCATED ? "alloc" : "live", "rows", rows, "by_holder",
                                  view->by_holder.sentence ? census_diff_json(&view->by_holder) : NULL));
}

json_t *diff_json_limit(const struct diff_limit *limit)
{
    static const char *const outcomes[] = {
        [DIFF_LIMIT_WITHIN] = "within", [DIFF_LIMIT_OVER] = "over", [DIFF_LIMIT_UNSETTLED] = "unsettled"};
    json_t *grown = json_array();
    for (const struct diff_limit_row *row = limit->grown; row < limit->grown + limit->grown_count; row++)
        json_array_append_new(grown,
                              json_pack("{s:s, s:o, s:o}", "name", row->name, "bytes_change", emit_number(row->change),
                                        "bytes_change_error", emit_number(row->error)));
    return json_pack("{s:s, s:s, s:o, s:o, s:o, s:o, s:o, s:o}", "outcome", outcomes[limit->outcome], "sentence",
                     limit->sentence, "limit_bytes", emit_number(limit->bytes), "limit_percent",
                     limit->size.percent ? json_real(limit->size.amount) : json_null(), "old_bytes",
                     emit_number(limit->old), "bytes_change", emit_number(limit->change), "bytes_change_error",
                     emit_number(limit->error), "grown", grown);
}
