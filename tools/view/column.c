#include "tools/view/column.h"

#include <string.h>

enum {
    KEY_SIZE = 64
};

static const struct words none = {"-"};

bool top_rows_are_live(const struct view *view)
{
    return view->grouping.order == GROUP_LIVE || view->grouping.order == GROUP_HELD;
}

static double rate_error(const struct view *view, const struct group_row *row)
{
    return interval_per_second(view->grouping.interval, estimate_error(&row->lately, &row->allocated));
}

struct words top_rows_rate(const struct view *view, const struct group_row *row)
{
    double rate = interval_per_second(view->grouping.interval, row->lately.bytes);
    struct words words = units_estimate(rate, rate_error(view, row), row->lately.samples);
    size_t length = strlen(words.text);
    snprintf(words.text + length, sizeof words.text - length, "/s");
    return words;
}

void top_rows_set_rate(json_t *object, const struct view *view, const struct group_row *row)
{
    if (!view->grouping.interval)
        return;
    double rate = interval_per_second(view->grouping.interval, row->lately.bytes);
    json_object_set_new(object, "alloc_bytes_per_second", json_integer(estimate_round(rate)));
    json_object_set_new(object, "alloc_bytes_per_second_error", json_integer(estimate_round(rate_error(view, row))));
}

static void set_figures(json_t *object, const struct view *view, const struct group_row *row)
{
    json_object_set_new(object, "samples", json_integer((json_int_t)group_samples(row)));
    view_set_estimate(object, "live", &row->live, &row->basis);
    json_object_set_new(object, "live_samples", json_integer((json_int_t)row->live.samples));
    view_set_estimate(object, "young", &row->young, &row->basis);
    json_object_set_new(object, "young_samples", json_integer((json_int_t)row->young.samples));
    view_set_estimate(object, "alloc", &row->allocated, &row->allocated);
    json_object_set_new(object, "mean_age_ms", json_integer(estimate_round(row->age_ms)));
    json_object_set_new(object, "max_age_ms", json_integer(estimate_round(row->oldest_ms)));
    top_rows_set_rate(object, view, row);
}

static void set_prefixed(json_t *object, const char *prefix, const struct view *view, const struct group_row *row)
{
    json_t *figures = json_object();
    set_figures(figures, view, row);
    for (void *at = json_object_iter(figures); at; at = json_object_iter_next(figures, at)) {
        char key[KEY_SIZE];
        snprintf(key, sizeof key, "%s_%s", prefix, json_object_iter_key(at));
        json_object_set(object, key, json_object_iter_value(at));
    }
    json_decref(figures);
}

void top_rows_keys(json_t *object, const struct view *view, const struct group_row *row)
{
    bool named = row != &view->matched;
    if (named && view->grouping.by == GROUP_BY_THREAD)
        json_object_set_new(object, "thread", json_string(intern_key(&view->named.names, row->name)));
    set_figures(object, view, row);
    if (named && view->grouping.by == GROUP_BY_METHOD) {
        set_prefixed(object, "self", view, row);
        set_prefixed(object, "total", view, &view->named.sums[row->name]);
    }
}

static struct words live_cell(const struct group_row *row)
{
    return view_estimate(&row->live, &row->basis);
}

static struct words allocated_cell(const struct view *view, const struct group_row *row)
{
    if (!view->grouping.interval)
        return view_estimate(&row->allocated, &row->allocated);
    return row->lately.samples ? top_rows_rate(view, row) : none;
}

static struct words sorted_cell(const struct view *view, const struct group_row *row)
{
    if (group_samples(row) == 0)
        return none;
    return top_rows_are_live(view) ? live_cell(row) : allocated_cell(view, row);
}

static enum table_kind kind_if(bool shown, enum table_kind kind)
{
    return shown ? kind : TABLE_HIDDEN;
}

void top_rows_columns(const struct view *view, struct table_column columns[TABLE_COLUMNS_MAX])
{
    bool by_live = top_rows_are_live(view), watched = view->grouping.interval;
    bool collected = jvm_info_has_live(&view->profile->facts);
    const char *allocated = watched ? "ALLOCATING" : "ALLOCATED";
    const struct table_column of_methods[TABLE_COLUMNS_MAX] = {
        {"SELF", TABLE_NUMBER},
        {"SHARE", TABLE_EXTRA},
        {"TOTAL", TABLE_NUMBER},
        {"SHARE", TABLE_EXTRA},
        {"YOUNG", kind_if(view->grouping.order == GROUP_HELD, TABLE_NUMBER)},
        {allocated, kind_if(watched && by_live, TABLE_NUMBER)},
    };
    const struct table_column of_sites[TABLE_COLUMNS_MAX] = {
        {by_live ? "LIVE" : allocated, TABLE_NUMBER},
        {"SHARE", TABLE_EXTRA},
        {"OBJECTS", kind_if(view->grouping.order != GROUP_LATELY, TABLE_EXTRA)},
        {"AGE", kind_if(collected, by_live ? TABLE_SECOND : TABLE_EXTRA)},
        {"YOUNG", watched ? TABLE_EXTRA : TABLE_NUMBER},
        {by_live ? allocated : "LIVE", kind_if(collected, watched && by_live ? TABLE_NUMBER : TABLE_SECOND)},
    };
    memcpy(columns, view->grouping.by == GROUP_BY_METHOD ? of_methods : of_sites, sizeof of_sites);
}

void top_rows_fill(struct words *cells, const struct view *view, const struct group_row *row)
{
    bool by_live = top_rows_are_live(view);
    cells[0] = sorted_cell(view, row);
    cells[1] = view_share(view, row);
    if (view->grouping.by == GROUP_BY_METHOD) {
        cells[2] = sorted_cell(view, &view->named.sums[row->name]);
        cells[3] = view_share(view, &view->named.sums[row->name]);
    } else {
        const struct estimate *first = by_live ? &row->live : &row->allocated;
        cells[2] = first->samples ? units_count(first->objects) : none;
        cells[3] = row->live.samples ? units_duration(row->age_ms) : none;
    }
    cells[4] = row->young.samples ? units_size(row->young.bytes) : none;
    cells[5] = by_live ? allocated_cell(view, row) : live_cell(row);
}
