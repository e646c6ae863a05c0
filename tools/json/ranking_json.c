#include "tools/json/ranking_json.h"

#include "tools/json/emit.h"

static void set(json_t *object, const char *prefix, const char *key, double value)
{
    if (key)
        json_object_set_new(object, units_words("%s%s", prefix, key).text, emit_number(value));
}

void ranking_json_figures(json_t *object, const char *prefix, const struct column *const *columns,
                          const struct ranking *ranking, const struct group_row *row)
{
    for (; *columns; columns++) {
        const struct column *column = *columns;
        struct column_figure figure = column->measure(ranking, row);
        set(object, prefix, column->key, figure.value);
        set(object, prefix, column->error_key, figure.error);
        set(object, prefix, column->objects_key, figure.objects);
        set(object, prefix, column->samples_key, (double)figure.samples);
    }
}

void ranking_json_rows(json_t *array, const struct column *const *columns, const struct ranking *ranking,
                       struct group_rows rows)
{
    for (const struct group_row *row = rows.items; row < rows.items + rows.count; row++) {
        char site[SITE_TEXT_SIZE];
        const char *class_name = ranking_site(ranking, row, site);
        json_t *object = json_pack("{s:s, s:s, s:s*}", "site", site, "class", class_name, "thread",
                                   ranking->grouping.by == GROUP_BY_THREAD ? ranking_name(ranking, row) : NULL);
        ranking_json_figures(object, "", columns, ranking, row);
        if (ranking->grouping.by == GROUP_BY_METHOD) {
            ranking_json_figures(object, "self_", columns, ranking, row);
            ranking_json_figures(object, "total_", columns, ranking, &ranking->named.sums[row->name]);
        }
        emit_stack(object, ranking->profile, row->origin);
        json_array_append_new(array, object);
    }
}

json_t *ranking_json_filter(const struct column *const *columns, const struct ranking *ranking)
{
    if (!ranking->grouping.filter)
        return NULL;
    json_t *filter = json_pack("{s:o}", "text", emit_text(ranking->grouping.filter));
    ranking_json_figures(filter, "", columns, ranking, &ranking->matched);
    return filter;
}
