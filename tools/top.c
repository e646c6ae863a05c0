#include "tools/top.h"

#include "profile/summary.h"
#include "tools/ending.h"
#include "tools/layout.h"
#include "tools/view.h"

#include <string.h>

static void add_keys(json_t *object, const struct group_row *row)
{
    json_object_set_new(object, "samples", json_integer((json_int_t)group_samples(row)));
    view_set_estimate(object, "live", &row->live, &row->basis);
    json_object_set_new(object, "live_samples", json_integer((json_int_t)row->live.samples));
    view_set_estimate(object, "young", &row->young, &row->basis);
    json_object_set_new(object, "young_samples", json_integer((json_int_t)row->young.samples));
    view_set_estimate(object, "alloc", &row->allocated, &row->allocated);
}

/* The first three cells are for the bytes that the rows are sorted by. */
static void fill(struct words *cells, const struct group_row *row, double total, const struct estimate *first,
                 const struct estimate *last)
{
    static const struct words none = {"-"};
    cells[0] = view_estimate(first, first == &row->live ? &row->basis : first);
    cells[1] = units_share(first->bytes, total);
    cells[2] = first->samples ? units_count(first->objects) : none;
    cells[3] = row->young.samples ? units_size(row->young.bytes) : none;
    cells[4] = view_estimate(last, last == &row->live ? &row->basis : last);
}

static void fill_live(struct words *cells, const struct group_row *row, double total)
{
    fill(cells, row, total, &row->live, &row->allocated);
}

static void fill_allocated(struct words *cells, const struct group_row *row, double total)
{
    fill(cells, row, total, &row->allocated, &row->live);
}

static void print_totals(const struct facts *facts, const struct summary *sums, FILE *out)
{
    struct words young = view_estimate(&sums->young, &sums->basis);
    struct words allocated = view_estimate(&sums->allocated, &sums->allocated);
    struct words span = units_duration((double)(facts->time_ms - facts->totals_since_ms));
    if (!facts_have_live(facts)) {
        layout_paragraph(out, 2, "Allocated %s in %s; young %s", allocated.text, span.text, young.text);
        return;
    }
    layout_paragraph(out, 2, "Live %s, young %s; allocated %s in %s", view_estimate(&sums->live, &sums->basis).text,
                     young.text, allocated.text, span.text);
    if (facts->peak_unexamined_bytes > 0)
        return;
    layout_paragraph(out, 2, "Live is as of the last collection, %s earlier, which left %s in use.",
                     units_duration((double)(facts->time_ms - facts->collection_ms)).text,
                     units_size((double)facts->heap_after_collection_bytes).text);
}

static void print_text(const struct view *view, FILE *out)
{
    const struct facts *facts = &view->profile->facts;
    struct summary sums = summary_of(view->profile);
    bool by_live = view->grouping.order != GROUP_ALLOCATED;
    const struct table_column columns[] = {
        {by_live ? "LIVE" : "ALLOCATED", TABLE_NUMBER},
        {"SHARE", TABLE_EXTRA},
        {"OBJECTS", TABLE_EXTRA},
        {"YOUNG", TABLE_NUMBER},
        {by_live ? "ALLOCATED" : "LIVE", facts_have_live(facts) ? TABLE_SECOND : TABLE_HIDDEN},
        {0},
    };
    view_print_heading(view->summary, out);
    print_totals(facts, &sums, out);
    view_print_table(view, out, columns, by_live ? sums.live.bytes : sums.allocated.bytes,
                     by_live ? fill_live : fill_allocated);
    if (view->rows.count == 0)
        layout_paragraph(out, 0, "No samples: one is taken for about every %s allocated.",
                         units_size((double)facts->interval).text);
    else if (!facts_have_live(facts))
        VIEW_NOTE(out, "no collection has run, so nothing counts as live and the rows are sorted by allocation.%s",
                  strcmp(facts->state, FACT_RUNNING) == 0 ? " On a running JVM, --gc forces one." : "");
    if (view->grouping.order == GROUP_HELD)
        VIEW_NOTE(out, "the rows are sorted by live and young bytes together.");
    view_print_notes(view, out);
}

void top_print(const struct profile *profile, const struct options *options, size_t usual_rows, const char *file,
               FILE *out)
{
    enum group_order order = (enum group_order)options->number[OPTION_SORT];
    if (!facts_have_live(&profile->facts))
        order = GROUP_ALLOCATED;
    if (order == GROUP_LIVE && !options->text[OPTION_JSON] && ending_was_sudden(&profile->facts))
        order = GROUP_HELD;
    struct view view = view_open(profile, options, order, usual_rows);
    if (options->text[OPTION_JSON]) {
        json_object_set_new(view.summary, "sort", json_string(order == GROUP_LIVE ? "live" : "alloc"));
        if (file)
            json_object_set_new(view.summary, "file", view_path(file));
        view_print_json(&view, out, add_keys);
    } else {
        print_text(&view, out);
    }
    view_close(&view);
}
