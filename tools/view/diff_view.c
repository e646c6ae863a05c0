#include "tools/view/diff_view.h"

#include "profile/util/generated_name.h"
#include "profile/util/memory.h"
#include "tools/cli/units.h"
#include "tools/notes/caveats.h"
#include "tools/notes/heap_gap_note.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    HOLDER_ROWS = 3,               /* beside the rows of the samples, unless all of those are asked for */
    LEAST_LENGTH_CHANGE_MS = 2000, /* a JVM's start alone may vary by less */
};

static void add_moves(struct diff_view *view)
{
    bool lines = false, renamed = false, names_summed = false;
    for (const struct diff_row *row = view->rows.items; row < view->rows.items + view->shown; row++) {
        bool several_names = row->several.methods || row->several.classes;
        lines |= row->moved && !several_names && (row->summed || !row->renamed);
        renamed |= row->renamed && !several_names;
        names_summed |= several_names;
    }
    if (lines)
        notes_add(&view->notes,
                  "lines seem to have moved, and are matched by method. Where a method has several, they are summed.");
    if (renamed)
        notes_add(&view->notes, "generated names differ, and are matched by what the code does and by their order.");
    if (names_summed)
        notes_add(&view->notes, "generated names that could not be matched one by one are summed.");
}

/* A job takes longer on a busy machine and allocates no more for it, so the totals are not scaled by time. */
static void add_lengths(struct notes *notes, const struct jvm_info *before, const struct jvm_info *after)
{
    double old = (double)before->time_ms - (double)before->totals_since_ms;
    double new = (double)after->time_ms - (double)after->totals_since_ms;
    if (fabs(new - old) > fmax(fmin(old, new) / 4, LEAST_LENGTH_CHANGE_MS))
        notes_add(notes, "OLD covers %s and NEW %s. Their allocated bytes compare only if both did the same work.",
                  units_duration(old).text, units_duration(new).text);
}

static void add_notes(struct diff_view *view)
{
    const struct jvm_info *before = &view->before.profile->facts, *after = &view->after.profile->facts;
    const struct diff_row *total = &view->rows.total;
    bool live = view->grouping.order == GROUP_LIVE, same_jvm = view->rows.same_jvm;
    struct notes *notes = &view->notes;
    add_moves(view);
    if (!same_jvm && !live)
        add_lengths(notes, before, after);
    heap_gap_note_add(notes, view->after.subject.summary);
    caveats_of_pair(notes, view->before.subject.summary, view->after.subject.summary, live, same_jvm);
    if (same_jvm && after->time_ms < before->time_ms)
        notes_add(notes, "NEW is the earlier of the two, so growth shows as shrinking.");
    if (same_jvm && before->totals_since_ms != after->totals_since_ms && !live)
        notes_add(notes, "the totals were reset in between, so the two sides cover different times.");
    if (!live || !jvm_info_is_examined(after))
        return;
    if (same_jvm && after->collections == before->collections && after->census_ms == before->census_ms)
        notes_add(notes, "no collection ran in between, so the live bytes could not change; --gc forces one.");
    else if (diff_doubt_bytes(total) > total->error / 4)
        notes_add(notes,
                  "%s of the error is objects that may be garbage in the old generation, or that no collection has "
                  "examined. Snapshots that are taken with --gc have none.",
                  units_size(diff_doubt_bytes(total)).text);
}

struct diff_view diff_view_open(const struct profile *before, const struct profile *after,
                                struct group_options grouping, size_t most_rows)
{
    struct diff_view view = {
        .before = {before, subject_open(before, NULL)},
        .after = {after, subject_open(after, NULL)},
        .grouping = grouping,
        .rows = diff_profiles(before, after, grouping),
    };
    view.shown = view.rows.count < most_rows ? view.rows.count : most_rows;
    for (size_t i = 0; i < view.shown; i++)
        view.any_moved |= view.rows.items[i].moved;
    add_notes(&view);
    const struct census *first = census_latest(&before->censuses), *last = census_latest(&after->censuses);
    if (first && last && !census_diff_view_is_same(first, last) && grouping.order == GROUP_LIVE && !grouping.filter)
        view.by_holder = census_diff_view_open(first, last, most_rows == SIZE_MAX ? SIZE_MAX : HOLDER_ROWS, true);
    return view;
}

void diff_view_close(struct diff_view *view)
{
    subject_close(&view->before.subject);
    subject_close(&view->after.subject);
    free(view->rows.items);
    notes_clear(&view->notes);
    census_diff_view_close(&view->by_holder);
}

char *diff_view_total(const struct diff_view *view)
{
    const struct diff_row *total = &view->rows.total;
    return memory_format("%s%s", units_change(total->change, total->error, true).text,
                         diff_within_error(total) ? ", which is within the error" : "");
}

/* A pattern is never longer than its name. */
static void hide_numbers(char *name)
{
    char *pattern = generated_name_pattern(name, GENERATED_ALL);
    memcpy(name, pattern, strlen(pattern) + 1);
    free(pattern);
}

struct diff_view_name diff_view_name(const struct diff_view *view, const struct diff_row *row, bool after)
{
    struct diff_view_name name = {.profile = after ? view->after.profile : view->before.profile,
                                  .origin = after ? row->after.origin : row->before.origin};
    enum group_by by = view->grouping.by;
    snprintf(name.class_name, sizeof name.class_name, "%s",
             profile_site(name.profile, name.origin, view->grouping.app, name.site));
    if (by == GROUP_BY_METHOD || (by == GROUP_BY_SITE && row->several.lines))
        name.site[site_method_length(name.site)] = '\0';
    if (row->several.methods && by != GROUP_BY_STACK)
        hide_numbers(name.site);
    if (row->several.classes)
        hide_numbers(name.class_name);
    return name;
}
