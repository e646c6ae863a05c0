#include "tools/json/census_diff_json.h"

#include "tools/json/census_json.h"

static json_t *figures_json(const struct census_diff_row *row)
{
    const struct census_sum *before = &row->sums[CENSUS_BEFORE], *after = &row->sums[CENSUS_AFTER];
    struct census_sum change = census_diff_change(row);
    return json_pack("{s:I, s:I, s:I, s:I, s:I, s:I, s:I}", "bytes_change", (json_int_t)change.bytes, "objects_change",
                     (json_int_t)change.objects, "direct_bytes_change", (json_int_t)change.direct_bytes, "old_bytes",
                     (json_int_t)before->bytes, "new_bytes", (json_int_t)after->bytes, "old_direct_bytes",
                     (json_int_t)before->direct_bytes, "new_direct_bytes", (json_int_t)after->direct_bytes);
}

static json_t *old_holder_json(const struct census_diff *diff, const struct census_diff_row *row)
{
    if (!row->moved)
        return json_null();
    struct census_path path = census_diff_old_path(diff, row, HOLDERS_FULL);
    json_t *json = census_path_holder_json(&path);
    string_list_clear(&path.links);
    return json;
}

static json_t *row_json(const struct census_diff *diff, const struct census_diff_row *row)
{
    struct census_path path = census_diff_path(diff, row, HOLDERS_FULL);
    json_t *json = json_pack("{s:o, s:o, s:s, s:b, s:b, s:o, s:I}", "path", string_list_json(&path.links), "holder",
                             census_path_holder_json(&path), "root", path.root, "rest", row->rest, "moved", row->moved,
                             "old_holder", old_holder_json(diff, row), "bytes_change_error", (json_int_t)row->error);
    json_object_update_new(json, figures_json(row));
    string_list_clear(&path.links);
    return json;
}

json_t *census_diff_json(const struct census_diff_view *view)
{
    const struct census_diff *diff = &view->diff;
    json_t *rows = json_array();
    for (size_t i = 0; i < view->shown; i++)
        json_array_append_new(rows, row_json(diff, &diff->rows[i]));
    return json_pack("{s:o, s:o, s:o, s:o, s:I}", "old_census", census_json_totals(diff->censuses[CENSUS_BEFORE]),
                     "census", census_json_totals(diff->censuses[CENSUS_AFTER]), "change", figures_json(&diff->total),
                     "rows", rows, "other_bytes_change", (json_int_t)view->other.bytes);
}
