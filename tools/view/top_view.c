#include "tools/view/top_view.h"

#include "profile/model/totals.h"
#include "tools/cli/layout.h"
#include "tools/view/fleet.h"
#include "tools/notes/oom_notes.h"
#include "tools/view/column.h"
#include "tools/view/top_threads.h"

#include <string.h>

enum {
    USUAL_THREADS = 10,
    USUAL_THREAD_ROWS = 5,
};

static void print_totals(const struct jvm_info *facts, const struct totals *sums, FILE *out)
{
    struct words young = view_estimate(&sums->young, &sums->basis);
    struct words allocated = view_estimate(&sums->allocated, &sums->allocated);
    struct words span = units_duration((double)(facts->time_ms - facts->totals_since_ms));
    if (!jvm_info_has_live(facts)) {
        layout_paragraph(out, 2, "Allocated %s in %s; young %s", allocated.text, span.text, young.text);
        return;
    }
    layout_paragraph(out, 2, "Live %s, young %s; allocated %s in %s", view_estimate(&sums->live, &sums->basis).text,
                     young.text, allocated.text, span.text);
    if (facts->peak_unexamined_bytes > 0)
        return;
    if (facts->settled) {
        layout_paragraph(out, 2, "%sLive is what was reachable at the exit%s.",
                         facts->collections > 0 ? "" : "No collection had run. ",
                         facts->confirmed_below == facts->examined_below
                             ? ""
                             : ". Sites with nothing left by then, as when main held their objects, are as of the last "
                               "collection");
        return;
    }
    layout_paragraph(out, 2, "Live is as of the last collection, %s earlier, which left %s in use.",
                     units_duration((double)(facts->time_ms - facts->collection_ms)).text,
                     units_size((double)facts->heap_after_collection_bytes).text);
}

/* The JVMs have no time in common, so this gives none. */
static void print_merged_totals(const struct jvm_info *facts, const struct totals *sums, FILE *out)
{
    layout_paragraph(out, 2, "Live %s, young %s; allocated %s",
                     jvm_info_has_live(facts) ? view_estimate(&sums->live, &sums->basis).text : "nothing yet",
                     view_estimate(&sums->young, &sums->basis).text,
                     view_estimate(&sums->allocated, &sums->allocated).text);
    if (facts->collections > 0 && facts->peak_unexamined_bytes == 0)
        layout_paragraph(out, 2, "Live is as of each JVM's last collection; those left %s in use.",
                         units_size((double)facts->heap_after_collection_bytes).text);
}

static void print_text(const struct view *view, const struct options *options, FILE *out)
{
    const struct jvm_info *facts = &view->profile->facts;
    struct totals sums = totals_of(view->profile);
    struct table_column columns[TABLE_COLUMNS_MAX];
    top_rows_columns(view, columns);
    view_print_heading(view->summary, out);
    if (json_object_get(view->summary, "parts"))
        print_merged_totals(facts, &sums, out);
    else
        print_totals(facts, &sums, out);
    if (view->grouping.interval)
        layout_paragraph(out, 2, "Allocating %s over the last %s", top_rows_rate(view, &view->whole).text,
                         units_duration((double)view->grouping.interval->ms).text);
    view_print_filter(view, out);
    if (view->grouping.by == GROUP_BY_METHOD && view->shown > 0)
        layout_paragraph(out, 2, "SELF is the %s bytes of a method's own sites; TOTAL adds all that it calls.",
                         top_rows_are_live(view) ? "live" : "allocated");
    if (view->grouping.by == GROUP_BY_THREAD)
        top_threads_print(view, options->text[OPTION_ROWS] ? SIZE_MAX : USUAL_THREADS, out);
    else
        view_print_table(view, out, columns, top_rows_fill);
    if (group_samples(&view->whole) == 0)
        layout_paragraph(out, 0, "No samples: one is taken for about every %s allocated.",
                         units_size((double)facts->interval).text);
    else if (!jvm_info_has_live(facts))
        VIEW_NOTE(out, "no collection has run, so nothing counts as live and the rows are sorted by allocation.%s",
                  strcmp(facts->state, FACT_RUNNING) == 0 ? " On a running JVM, --gc forces one." : "");
    if (view->grouping.order == GROUP_HELD)
        VIEW_NOTE(out, "the rows are sorted by live and young bytes together.");
    view_print_notes(view, out);
}

static void print_json(struct view *view, const char *file, FILE *out)
{
    json_object_set_new(view->summary, "sort", json_string(view->grouping.order == GROUP_LIVE ? "live" : "alloc"));
    if (file)
        json_object_set_new(view->summary, "file", view_path(file));
    if (view->grouping.interval)
        json_object_set_new(view->summary, "interval_ms", json_integer(view->grouping.interval->ms));
    top_rows_set_rate(json_object_get(view->summary, "totals"), view, &view->whole);
    if (view->grouping.by == GROUP_BY_THREAD)
        top_threads_prepare_json(view);
    view_print_json(view, out, top_rows_keys);
}

void top_print(const struct profile *profile, const struct options *options, struct top_extras extras, FILE *out)
{
    enum group_order order = (enum group_order)options->number[OPTION_SORT];
    if (!jvm_info_has_live(&profile->facts))
        order = GROUP_ALLOCATED;
    bool sudden = extras.parts ? parts_ended_suddenly(extras.parts) : ending_was_sudden(&profile->facts);
    bool left_open = profile->facts.settled && profile->facts.examined_below <= profile->facts.last_number;
    if (order == GROUP_LIVE && !options->text[OPTION_JSON] && (sudden || left_open))
        order = GROUP_HELD;
    if (order == GROUP_ALLOCATED && extras.interval)
        order = GROUP_LATELY;
    struct group_options grouping = options_grouping(options, order);
    grouping.interval = extras.interval;
    struct view view = view_open_grouped(profile, options, grouping,
                                         grouping.by == GROUP_BY_THREAD ? USUAL_THREAD_ROWS : extras.usual_rows);
    if (extras.parts)
        parts_annotate(view.summary, extras.parts);
    if (options->text[OPTION_JSON])
        print_json(&view, extras.file, out);
    else
        print_text(&view, options, out);
    view_close(&view);
}
