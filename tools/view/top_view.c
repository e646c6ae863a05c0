#include "tools/view/top_view.h"

#include "profile/util/memory.h"
#include "tools/cli/units.h"
#include "tools/notes/caveats.h"
#include "tools/notes/oom_notes.h"

#include <stdlib.h>
#include <string.h>

enum {
    USUAL_THREADS = 10,
    USUAL_THREAD_ROWS = 5,
};

static bool ended_suddenly(const struct profile *profile, const struct fleet *fleet)
{
    if (!fleet)
        return oom_notes_ended_suddenly(&profile->facts);
    bool any = false;
    for (size_t i = 0; i < fleet->count; i++)
        any |= oom_notes_ended_suddenly(&fleet->parts[i].summary->facts);
    return any;
}

static enum group_order choose_order(const struct profile *profile, const struct options *options,
                                     struct top_view_extras extras)
{
    const struct jvm_info *facts = &profile->facts;
    if (options->number[OPTION_SORT] == GROUP_ALLOCATED || !jvm_info_has_live(facts))
        return extras.interval ? GROUP_LATELY : GROUP_ALLOCATED;
    bool left_open = facts->settled && facts->examined_below <= facts->last_number;
    bool young_matter = left_open || ended_suddenly(profile, extras.fleet);
    return young_matter && !options->text[OPTION_JSON] ? GROUP_HELD : GROUP_LIVE;
}

static void find_threads(struct top_view *view, const struct options *options)
{
    const struct ranking *ranking = &view->ranking;
    struct top_view_thread *thread = NULL;
    view->threads = memory_new(ranking->named.names.count, sizeof *view->threads);
    for (struct group_row *row = ranking->rows.items; row < ranking->rows.items + ranking->rows.count; row++) {
        if (!thread || row->name != thread->rows.items->name) {
            thread = &view->threads[view->thread_count++];
            *thread = (struct top_view_thread){.sum = &ranking->named.sums[row->name], .rows.items = row};
        }
        thread->rows.count++;
        thread->shown += thread->shown < ranking->shown;
    }
    bool all = options->text[OPTION_ROWS] || options->text[OPTION_JSON] || view->thread_count < USUAL_THREADS;
    view->threads_shown = all ? view->thread_count : USUAL_THREADS;
}

static void add_rest_note(struct notes *notes, const struct ranking *ranking, bool is_sum)
{
    uint32_t rest = 0;
    if (!intern_find(&ranking->named.names, THREADS_REST, strlen(THREADS_REST), &rest) ||
        ranking->named.sums[rest].allocated.samples == 0)
        return;
    static const char held[] = "Live and young bytes have their threads.";
    if (ranking->profile->facts.peak)
        notes_add(notes, "there are no allocation totals by thread for a peak, so they are under " THREADS_REST ". %s",
                  held);
    else
        notes_add(notes,
                  "%s of the allocated bytes are under " THREADS_REST ", for want of room%s, so a thread may have "
                  "allocated more than is shown. %s",
                  units_share(ranking->named.sums[rest].allocated.bytes, ranking->matched.allocated.bytes).text,
                  is_sum ? " or from a peak" : "", held);
}

static void add_order_notes(struct notes *notes, const struct ranking *ranking)
{
    const struct jvm_info *facts = &ranking->profile->facts;
    const struct caveat *uncollected = &caveats[CAVEAT_UNCOLLECTED];
    if (group_samples(&ranking->whole) > 0 && !jvm_info_has_live(facts))
        notes_add(notes, "%s%s and the rows are sorted by allocation.%s", uncollected->fact, uncollected->effect,
                  strcmp(facts->state, FACT_RUNNING) == 0 ? " On a running JVM, --gc forces one." : "");
    if (ranking->grouping.order == GROUP_HELD)
        notes_add(notes, "the rows are sorted by live and young bytes together.");
}

struct top_view top_view_open(const struct profile *profile, const struct options *options,
                              struct top_view_extras extras)
{
    struct group_options grouping = options_grouping(options, choose_order(profile, options, extras));
    grouping.interval = extras.interval;
    bool by_thread = grouping.by == GROUP_BY_THREAD;
    size_t most_rows = options_most_rows(options, by_thread ? USUAL_THREAD_ROWS : extras.usual_rows);
    struct top_view view = {.subject = subject_open(profile, extras.fleet),
                            .ranking = ranking_open(profile, grouping, most_rows)};
    if (by_thread) {
        find_threads(&view, options);
        add_rest_note(&view.notes, &view.ranking, extras.fleet);
    }
    add_order_notes(&view.notes, &view.ranking);
    subject_add_notes(&view.notes, &view.subject);
    ranking_add_notes(&view.notes, &view.ranking);
    return view;
}

void top_view_close(struct top_view *view)
{
    subject_close(&view->subject);
    ranking_close(&view->ranking);
    free(view->threads);
    notes_clear(&view->notes);
}
