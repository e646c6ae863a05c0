#include "tools/report/report_tables.h"

#include "tools/json/emit.h"
#include "tools/view/column.h"

/* `value` is what the column sorts by. `style` is a class of the page's, or NULL. */
static void add_cell(json_t *cells, double value, const char *text, const char *style)
{
    json_array_append_new(cells, json_pack("[o, s, s*]", emit_number(value), text, style));
}

static void add_figure(json_t *cells, const struct column *column, const struct ranking *ranking,
                       const struct group_row *row)
{
    struct column_figure figure = column->measure(ranking, row);
    struct words words = column->unit(figure);
    add_cell(cells, figure.blank ? -1 : figure.value, figure.blank ? REPORT_TABLES_BLANK : words.text, NULL);
}

static json_t *heading(const char *title, bool is_text)
{
    return json_pack("{s:s, s:b}", "title", title, "text", is_text);
}

/* Takes over the cells. */
static json_t *row_json(struct report_stacks *stacks, const struct ranking *ranking, const struct group_row *row,
                        json_t *cells)
{
    char site[SITE_TEXT_SIZE];
    const char *class_name = ranking_site(ranking, row, site);
    return json_pack("{s:s, s:s, s:I, s:o}", "site", site, "class", class_name, "path",
                     report_stacks_path(stacks, ranking->profile, row->origin), "cells", cells);
}

struct words report_tables_rate(struct leaks_rate rate)
{
    return units_words("%s/h", units_change(rate.bytes_per_hour, rate.error, true).text);
}

json_t *report_tables_leak(const struct leaks_row *row, size_t jvms)
{
    const char *verdict = leaks_verdict_name(row->verdict);
    struct words rate = report_tables_rate(row->rate), unconfirmed = units_size(row->unconfirmed_bytes);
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
static void add_verdict(json_t *cells, const struct report_view_site *site, const struct fleet *fleet)
{
    const struct leaks_row *leak = site->leak;
    if (leak) {
        const char *name = leaks_verdict_name(leak->verdict);
        struct words verdict =
            fleet ? units_words("%s in %zu of %zu", name, site->jvms, fleet->count) : units_words("%s", name);
        add_cell(cells, leak->verdict, verdict.text, name);
    } else {
        add_cell(cells, LEAKS_CHURN + 1, REPORT_TABLES_BLANK, NULL);
    }
    if (leak && verdict_rises(leak))
        add_cell(cells, leak->rate.bytes_per_hour, report_tables_rate(leak->rate).text, NULL);
    else
        add_cell(cells, 0, REPORT_TABLES_BLANK, NULL);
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
    for (const struct report_view_site *site = view->sites; site < view->sites + ranking->rows.count; site++) {
        json_t *cells = json_array();
        add_figure(cells, &column_live, ranking, site->row);
        add_verdict(cells, site, view->subject.fleet);
        for (const struct column *const *column = others; *column; column++)
            add_figure(cells, *column, ranking, site->row);
        json_t *row = row_json(stacks, ranking, site->row, cells);
        if (site->leak)
            json_object_set_new(row, "leak", report_tables_leak(site->leak, site->jvms));
        json_array_append_new(rows, row);
    }
    return json_pack("{s:o, s:o}", "columns", columns, "rows", rows);
}

json_t *report_tables_garbage(struct report_stacks *stacks, const struct ranking *ranking)
{
    static const struct column *const shown[] = {&column_garbage, &column_deaths, &column_lifetime, NULL};
    json_t *columns = json_array(), *rows = json_array();
    for (const struct column *const *column = shown; *column; column++)
        json_array_append_new(columns, heading((*column)->title, false));
    for (size_t i = 0; i < ranking->rows.count; i++) {
        json_t *cells = json_array();
        for (const struct column *const *column = shown; *column; column++)
            add_figure(cells, *column, ranking, &ranking->rows.items[i]);
        json_array_append_new(rows, row_json(stacks, ranking, &ranking->rows.items[i], cells));
    }
    return json_pack("{s:o, s:o}", "columns", columns, "rows", rows);
}

static void add_side(json_t *cells, const struct group_row *side)
{
    /* Without a sample or an error, nothing is known. */
    bool known = side->live.samples > 0 || estimate_error(&side->live, &side->basis) > 0;
    struct words live = units_sum(&side->live, &side->basis);
    add_cell(cells, side->live.bytes, known ? live.text : REPORT_TABLES_BLANK, NULL);
}

static json_t *change_json(struct report_stacks *stacks, const struct diff_view *view, const struct diff_row *row)
{
    bool faint = diff_within_error(row), grew = row->change > 0;
    const char *trend = faint ? "noise" : grew ? "grew" : "shrank";
    json_t *cells = json_array();
    add_cell(cells, row->change, units_change(row->change, row->error, true).text, trend);
    add_cell(cells, faint ? 0 : grew ? -1 : 1, faint ? "within the error" : trend, trend);
    add_side(cells, &row->before);
    add_side(cells, &row->after);
    struct diff_view_name name = diff_view_name(view, row, row->in_after);
    json_t *remark = row->moved ? json_sprintf("Lines have moved, so it is matched by method%s.",
                                               row->summed ? ", and sums all its lines" : "")
                                : NULL;
    return json_pack("{s:s, s:s, s:I, s:o, s:o*}", "site", name.site, "class", name.class_name, "path",
                     report_stacks_path(stacks, name.profile, name.origin), "cells", cells, "remark", remark);
}

json_t *report_tables_changes(struct report_stacks *stacks, const struct diff_view *view)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < view->shown; i++)
        json_array_append_new(rows, change_json(stacks, view, &view->rows.items[i]));
    return json_pack("{s:[o, o, o, o], s:o}", "columns", heading("Change", false), heading("Verdict", true),
                     heading("Old live", false), heading("New live", false), "rows", rows);
}
