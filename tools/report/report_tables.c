#include "tools/report/report_tables.h"

#include "tools/json/emit.h"
#include "tools/report/report_figures.h"
#include "tools/report/report_paths.h"

/* `value` is what the column sorts by. `style` is a class of the page's, or NULL. */
static void add_cell(json_t *cells, double value, const char *text, const char *style)
{
    json_array_append_new(cells, json_pack("[o, s, s*]", emit_number(value), text, style));
}

static void add_figure(json_t *cells, const struct column *column, const struct ranking *ranking,
                       const struct group_row *row)
{
    struct column_figure figure = column->measure(ranking, row);
    add_cell(cells, figure.blank ? -1 : figure.value, report_figures_column(column, figure).text, NULL);
}

static json_t *heading(const char *title, bool is_text)
{
    return json_pack("{s:s, s:b}", "title", title, "text", is_text);
}

/* Takes over the cells. The stack of `origin` is the one that is shown. */
static json_t *row_json(const struct report_paths *paths, uint32_t origin, json_t *cells)
{
    char site[SITE_TEXT_SIZE];
    const char *class_name = profile_site(paths->profile, origin, paths->app, site);
    json_t *all = json_array();
    report_paths_append(paths, origin, false, all);
    return json_pack("{s:s, s:s, s:o, s:o}", "site", site, "class", class_name, "paths", all, "cells", cells);
}

/* A site's growth, as `Leak`. `jvms` is 0 unless it is a sum. */
static json_t *leak_json(const struct leaks_row *row, size_t jvms, double window_ms)
{
    const char *verdict = leaks_verdict_name(row->verdict);
    struct words rate = report_figures_rate(row->rate, window_ms), unconfirmed = units_size(row->unconfirmed_bytes);
    if (jvms > 0) {
        struct words where = jvms == 1 ? units_words("JVM") : units_words("%zu JVMs", jvms);
        return json_pack("{s:s, s:o}", "verdict", verdict, "growth",
                         json_sprintf("%s in the %s where it grows", rate.text, where.text));
    }
    json_t *curve = json_array();
    for (size_t i = 0; i < LEAKS_CURVE_POINTS; i++)
        json_array_append_new(curve, emit_number(row->curve[i]));
    return json_pack("{s:s, s:s+, s:I, s:s*, s:o}", "verdict", verdict, "growth",
                     row->verdict == LEAKS_UNKNOWN ? "apparently " : "", rate.text, "since_ms",
                     (json_int_t)row->since_ms, "unconfirmed", row->unconfirmed_bytes > 0 ? unconfirmed.text : NULL,
                     "curve", curve);
}

/* The cells under "Verdict" and "Rate". */
static void add_verdict(json_t *cells, const struct report_view_site *site, const struct report_view *view)
{
    const struct fleet *fleet = view->subject.fleet;
    const struct leaks_row *leak = site->leak;
    if (leak) {
        const char *name = leaks_verdict_name(leak->verdict);
        struct words verdict =
            fleet ? units_words("%s in %zu of %zu", name, site->jvms, fleet->count) : units_words("%s", name);
        add_cell(cells, leak->verdict, verdict.text, name);
    } else {
        add_cell(cells, LEAKS_CHURN + 1, REPORT_FIGURES_BLANK, NULL);
    }
    if (leak && verdict_rises(leak))
        add_cell(cells, leak->rate.bytes_per_hour, report_figures_rate(leak->rate, view->window_ms).text, NULL);
    else
        add_cell(cells, 0, REPORT_FIGURES_BLANK, NULL);
}

json_t *report_tables_sites(struct report_stacks *stacks, const struct report_view *view)
{
    static const struct column *const others[] = {&column_objects, &column_age, &column_young, &column_allocated, NULL};
    const struct ranking *ranking = &view->ranking;
    json_t *columns =
        json_pack("[o, o, o]", heading(column_live.title, false), heading("Verdict", true), heading("Rate", false));
    for (const struct column *const *column = others; *column; column++)
        json_array_append_new(columns, heading((*column)->title, false));
    json_t *rows = json_array();
    struct report_paths paths = report_paths_open(stacks, ranking->profile, ranking->grouping);
    for (const struct report_view_site *site = view->sites; site < view->sites + ranking->rows.count; site++) {
        json_t *cells = json_array();
        add_figure(cells, &column_live, ranking, site->row);
        add_verdict(cells, site, view);
        for (const struct column *const *column = others; *column; column++)
            add_figure(cells, *column, ranking, site->row);
        bool grows = site->leak && site->leak->verdict == LEAKS_GROWING && !view->subject.fleet;
        json_t *row = row_json(&paths, grows ? site->leak->sums.origin : site->row->origin, cells);
        if (grows)
            json_object_set_new(row, "grows", json_true());
        if (site->leak)
            json_object_set_new(row, "leak", leak_json(site->leak, site->jvms, view->window_ms));
        json_array_append_new(rows, row);
    }
    report_paths_close(&paths);
    return json_pack("{s:o, s:o}", "columns", columns, "rows", rows);
}

json_t *report_tables_garbage(struct report_stacks *stacks, const struct ranking *ranking)
{
    static const struct column *const shown[] = {&column_garbage, &column_deaths, &column_lifetime, NULL};
    json_t *columns = json_array(), *rows = json_array();
    for (const struct column *const *column = shown; *column; column++)
        json_array_append_new(columns, heading((*column)->title, false));
    struct report_paths paths = report_paths_open(stacks, ranking->profile, ranking->grouping);
    for (size_t i = 0; i < ranking->rows.count; i++) {
        json_t *cells = json_array();
        for (const struct column *const *column = shown; *column; column++)
            add_figure(cells, *column, ranking, &ranking->rows.items[i]);
        json_array_append_new(rows, row_json(&paths, ranking->rows.items[i].origin, cells));
    }
    report_paths_close(&paths);
    return json_pack("{s:o, s:o}", "columns", columns, "rows", rows);
}

static void add_side(json_t *cells, const struct group_row *side, enum group_order order)
{
    const struct estimate *sum = order == GROUP_LIVE ? &side->live : &side->allocated;
    const struct estimate *basis = order == GROUP_LIVE ? &side->basis : sum;
    /* Without a sample or an error, nothing is known. */
    bool known = sum->samples > 0 || estimate_error(sum, basis) > 0;
    add_cell(cells, sum->bytes, known ? report_figures_sum(sum, basis).text : REPORT_FIGURES_BLANK, NULL);
}

static json_t *change_json(const struct diff_view *view, const struct diff_row *row, const struct report_paths *before,
                           const struct report_paths *after)
{
    bool faint = diff_within_error(row), grew = row->change > 0;
    const char *trend = faint ? "noise" : grew ? "grew" : "shrank";
    json_t *cells = json_array(), *paths = json_array();
    add_cell(cells, row->change, report_figures_change(row->change, row->error).text, trend);
    add_cell(cells, faint ? 0 : grew ? -1 : 1, faint ? "within the error" : trend, trend);
    add_side(cells, &row->before, view->grouping.order);
    add_side(cells, &row->after, view->grouping.order);
    if (row->in_after)
        report_paths_append(after, row->after.origin, row->summed, paths);
    if (row->in_before)
        report_paths_append(before, row->before.origin, row->summed, paths);
    struct diff_view_name name = diff_view_name(view, row, row->in_after);
    json_t *remark = row->moved ? json_sprintf("Lines have moved, so it is matched by method%s.",
                                               row->summed ? ", and sums all its lines" : "")
                                : NULL;
    return json_pack("{s:s, s:s, s:o, s:o, s:o*}", "site", name.site, "class", name.class_name, "paths", paths, "cells",
                     cells, "remark", remark);
}

json_t *report_tables_changes(struct report_stacks *stacks, const struct diff_view *view)
{
    struct report_paths before = report_paths_open(stacks, view->before.profile, view->grouping);
    struct report_paths after = report_paths_open(stacks, view->after.profile, view->grouping);
    json_t *rows = json_array();
    for (size_t i = 0; i < view->shown; i++)
        json_array_append_new(rows, change_json(view, &view->rows.items[i], &before, &after));
    report_paths_close(&before);
    report_paths_close(&after);
    return json_pack("{s:[o, o, o, o], s:o}", "columns", heading("Change", false), heading("Verdict", true),
                     heading("Old", false), heading("New", false), "rows", rows);
}
