#include "tools/view/leaks_view.h"

#include "tools/notes/caveats.h"
#include "tools/view/ranking.h"

enum {
    USUAL_ROWS = 10
};

/* A sample or two, which can't be told from nothing. */
static bool is_faint(const struct leaks_row *row)
{
    const struct group_row *sums = &row->sums;
    if (row->verdict == LEAKS_CHURN || row->sparse)
        return sums->allocated.bytes <= estimate_error(&sums->allocated, &sums->allocated);
    return row->verdict != LEAKS_GROWING && row->rate.bytes_per_hour <= row->rate.error &&
           sums->live.bytes <= estimate_error(&sums->live, &sums->basis);
}

/* Faint rows would crowd out the others. Moves those others to the front, and returns how many of them to show. */
static size_t choose_usual_rows(struct verdict *verdict)
{
    struct leaks *leaks = &verdict->leaks;
    size_t kept = verdict->settled || leaks->count == 0 ? 0 : 1; /* the sentence may name the first */
    for (size_t i = kept; i < leaks->count && (kept < USUAL_ROWS || i < leaks->growing); i++) {
        if (!is_faint(&leaks->rows[i]))
            leaks->rows[kept++] = leaks->rows[i];
    }
    return kept;
}

static void add_table(struct leaks_view *view, const struct options *options)
{
    const struct leaks *leaks = &view->verdict.leaks;
    size_t most_rows = options_most_rows(options, USUAL_ROWS);
    if (options->text[OPTION_ROWS] || options->text[OPTION_JSON])
        view->shown = leaks->count < most_rows ? leaks->count : most_rows;
    else
        view->shown = choose_usual_rows(&view->verdict);
    view->holders = holders_view_open(leaks->filtered ? NULL : view->profile);
    subject_add_notes(&view->notes, &view->subject);
    struct ranking largest = ranking_open(view->profile, options_grouping(options, GROUP_LIVE), most_rows);
    ranking_add_notes(&view->notes, &largest);
    ranking_close(&largest);
}

struct leaks_view leaks_view_open(const struct profile *profile, const struct options *options,
                                  enum verdict_asker asker)
{
    struct leaks_view view = {
        .profile = profile,
        .app = options->text[OPTION_APP],
        .subject = subject_open(profile, NULL),
        .verdict = verdict_open(profile, options, asker),
        .has_table = options->text[OPTION_SITES] || options->text[OPTION_ROWS] || options->text[OPTION_JSON],
    };
    verdict_add_notes(&view.verdict_notes, &view.verdict, &profile->facts);
    if (view.has_table) {
        add_table(&view, options);
        return view;
    }
    caveats_of_verdict(&view.notes, view.subject.summary, view.verdict.leaks.answer,
                       census_latest(&profile->censuses) != NULL);
    ranking_add_app_notes(&view.notes, profile, view.app);
    return view;
}

void leaks_view_close(struct leaks_view *view)
{
    subject_close(&view->subject);
    verdict_close(&view->verdict);
    notes_clear(&view->verdict_notes);
    notes_clear(&view->notes);
    holders_view_close(&view->holders);
}
