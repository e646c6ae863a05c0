#include "tools/text/top_text.h"

#include "tools/cli/layout.h"
#include "tools/notes/caveats.h"
#include "tools/text/ranking_text.h"
#include "tools/text/subject_text.h"

#include <ctype.h>
#include <string.h>

struct columns {
    struct ranking_text_column items[TABLE_COLUMNS_MAX];
};

static enum table_kind kind_if(bool shown, enum table_kind kind)
{
    return shown ? kind : TABLE_HIDDEN;
}

static struct columns columns_of(const struct ranking *ranking)
{
    bool by_live = ranking_is_by_live(ranking), watched = ranking->grouping.interval;
    bool collected = jvm_info_has_live(&ranking->profile->facts);
    const struct column *allocated = watched ? &column_rate : &column_allocated;
    const struct column *first = by_live ? &column_live : allocated, *other = by_live ? allocated : &column_live;
    if (ranking->grouping.by == GROUP_BY_METHOD)
        return (struct columns){{
            {first, "Self", .kind = TABLE_NUMBER},
            {&column_share, .kind = TABLE_EXTRA},
            {first, "Total", TABLE_NUMBER, .of_name = true},
            {&column_share, .kind = TABLE_EXTRA, .of_name = true},
            {&column_young, .kind = kind_if(ranking->grouping.order == GROUP_HELD, TABLE_NUMBER)},
            {other, .kind = kind_if(watched && by_live, TABLE_NUMBER)},
        }};
    return (struct columns){{
        {first, .kind = TABLE_NUMBER},
        {&column_share, .kind = TABLE_EXTRA},
        {&column_objects, .kind = kind_if(ranking->grouping.order != GROUP_LATELY, TABLE_EXTRA)},
        {&column_age, .kind = kind_if(collected, by_live ? TABLE_SECOND : TABLE_EXTRA)},
        {&column_young, .kind = kind_if(!*ranking->profile->facts.kind, watched ? TABLE_EXTRA : TABLE_NUMBER)},
        {other, .kind = kind_if(collected, watched && by_live ? TABLE_NUMBER : TABLE_SECOND)},
    }};
}

static void print_settled(const struct jvm_info *facts, FILE *out)
{
    const char *fact = caveats[CAVEAT_UNCOLLECTED].fact;
    struct words uncollected = units_words("%c%s. ", toupper((unsigned char)*fact), fact + 1);
    layout_paragraph(out, 2, "%sLive is what was reachable at the exit%s.",
                     jvm_info_is_examined(facts) ? "" : uncollected.text,
                     facts->confirmed_below == facts->examined_below
                         ? ""
                         : ". Sites that had next to nothing left by then, as when main held their objects, are as of "
                           "the last collection");
}

static void print_totals(const struct summary *summary, FILE *out)
{
    const struct jvm_info *facts = &summary->facts;
    struct words young = units_total(summary->young), allocated = units_total(summary->allocated);
    struct words span = units_duration((double)(facts->time_ms - facts->totals_since_ms));
    if (!jvm_info_has_live(facts)) {
        layout_paragraph(out, 2, "Allocated %s in %s; young %s", allocated.text, span.text, young.text);
        return;
    }
    layout_paragraph(out, 2, "Live %s, young %s; allocated %s in %s", units_total(summary->live).text, young.text,
                     allocated.text, span.text);
    if (facts->peak_unexamined_bytes > 0)
        return;
    if (facts->settled)
        print_settled(facts, out);
    else if (jvm_info_is_by_census(facts))
        layout_paragraph(out, 2, "Live is as of a census, %s earlier, which reached %s.",
                         units_duration((double)(facts->time_ms - facts->collection_ms)).text,
                         units_size((double)facts->heap_after_collection_bytes).text);
    else
        layout_paragraph(out, 2, "Live is as of the last collection, %s earlier, which left %s in use.",
                         units_duration((double)(facts->time_ms - facts->collection_ms)).text,
                         units_size((double)facts->heap_after_collection_bytes).text);
}

/* The JVMs have no time in common, so this gives none. */
static void print_merged_totals(const struct summary *summary, FILE *out)
{
    const struct jvm_info *facts = &summary->facts;
    struct words live = units_total(summary->live);
    layout_paragraph(out, 2, "Live %s, young %s; allocated %s", jvm_info_has_live(facts) ? live.text : "nothing yet",
                     units_total(summary->young).text, units_total(summary->allocated).text);
    if (facts->collections > 0 && facts->peak_unexamined_bytes == 0)
        layout_paragraph(out, 2, "Live is as of each JVM's last collection; those left %s in use.",
                         units_size((double)facts->heap_after_collection_bytes).text);
}

static void print_thread(const struct ranking *ranking, const struct top_view_thread *thread, FILE *out)
{
    bool watched = ranking->grouping.interval;
    struct words allocated = column_words(watched ? &column_rate : &column_allocated, ranking, thread->sum);
    const char *name = ranking_name(ranking, thread->sum), *verb = watched ? "allocating" : "allocated";
    fputc('\n', out);
    if (!jvm_info_has_live(&ranking->profile->facts) || strcmp(name, THREADS_REST) == 0)
        layout_paragraph(out, 2, "Thread %s: %s %s", name, verb, allocated.text);
    else
        layout_paragraph(out, 2, "Thread %s: live %s, %s %s", name,
                         column_words(&column_live, ranking, thread->sum).text, verb, allocated.text);
    if (thread->shown > 0)
        ranking_text_rows(ranking, (struct group_rows){thread->rows.items, thread->shown}, columns_of(ranking).items,
                          out);
    ranking_text_more(thread->shown, thread->rows.count, out);
}

static void print_threads(const struct top_view *view, FILE *out)
{
    for (size_t i = 0; i < view->threads_shown; i++)
        print_thread(&view->ranking, &view->threads[i], out);
    if (view->thread_count > 0)
        fputc('\n', out);
    if (view->thread_count > view->threads_shown)
        layout_paragraph(out, 0, "%zu of %zu threads; with -n, all are shown.", view->threads_shown,
                         view->thread_count);
}

void top_text_print(const struct top_view *view, FILE *out)
{
    const struct ranking *ranking = &view->ranking;
    subject_text_heading(&view->subject, out);
    const struct summary *summary = view->subject.summary;
    if (*summary->facts.kind)
        layout_paragraph(out, 2, "Of %s memory, %s is live; allocated %s", summary->facts.kind,
                         units_total(summary->live).text, units_total(summary->allocated).text);
    else if (view->subject.fleet)
        print_merged_totals(view->subject.summary, out);
    else
        print_totals(view->subject.summary, out);
    if (ranking->grouping.interval)
        layout_paragraph(out, 2, "Allocating %s over the last %s",
                         column_words(&column_rate, ranking, &ranking->whole).text,
                         units_duration((double)ranking->grouping.interval->ms).text);
    ranking_text_filter(ranking, out);
    if (ranking->grouping.by == GROUP_BY_METHOD && ranking->shown > 0)
        layout_paragraph(out, 2, "SELF is the %s bytes of a method's own sites; TOTAL adds all that it calls.",
                         ranking_is_by_live(ranking) ? "live" : "allocated");
    if (ranking->grouping.by == GROUP_BY_THREAD)
        print_threads(view, out);
    else
        ranking_text_table(ranking, columns_of(ranking).items, out);
    if (group_samples(&ranking->whole) == 0 && (!*summary->facts.kind || summary->facts.native))
        layout_paragraph(out, 0, "No samples: one is taken for about every %s allocated.",
                         units_size((double)ranking->profile->facts.interval).text);
    subject_text_notes(&view->notes, out);
}
