#include "tools/view/census_diff_view.h"

#include "profile/util/memory.h"
#include "tools/cli/units.h"

#include <math.h>
#include <stdlib.h>

enum {
    LEAST_DIRECT_BYTES = 1 << 20
};

static struct words change_of(double bytes)
{
    return units_change(bytes, 0, true);
}

static bool is_clear(const struct census_diff *diff, const struct census_diff_row *row)
{
    const struct census_sum *totals = diff->total.sums;
    double heap = fmax((double)totals[CENSUS_BEFORE].bytes, (double)totals[CENSUS_AFTER].bytes);
    return (double)census_diff_weight(row) >= fmax(heap / 1000, (double)census_diff_weight(diff->rows) / 100);
}

static char *say_change(const struct census_diff *diff)
{
    const struct census *before = diff->censuses[CENSUS_BEFORE], *after = diff->censuses[CENSUS_AFTER];
    struct census_sum change = census_diff_change(&diff->total);
    struct words direct = {""};
    if (llabs(change.direct_bytes) >= LEAST_DIRECT_BYTES)
        direct = units_words(", and %s of direct memory", change_of((double)change.direct_bytes).text);
    return memory_format("By holder, from the census at %s to that at %s: %s, from %s to %s strongly held%s.",
                         units_time(before->time_ms).text, units_time(after->time_ms).text,
                         change_of((double)change.bytes).text,
                         units_size((double)diff->total.sums[CENSUS_BEFORE].bytes).text,
                         units_size((double)diff->total.sums[CENSUS_AFTER].bytes).text, direct.text);
}

static void add_notes(struct notes *notes, const struct census *before, const struct census *after)
{
    double soft = (double)after->totals.soft_bytes - (double)before->totals.soft_bytes;
    if (fabs(soft) > (double)after->totals.bytes / 100)
        notes_add(notes, "what only soft references hold changed by %s, and is left out.", change_of(soft).text);
    if (before->totals.unread > 0 || after->totals.unread > 0)
        notes_add(notes, "a census could not follow some references, so what only those hold is missing from it.");
}

struct census_diff_view census_diff_view_open(const struct census *before, const struct census *after, size_t most_rows,
                                              bool clear_only)
{
    struct census_diff_view view = {.diff = census_diff_between(before, after)};
    const struct census_diff *diff = &view.diff;
    view.other = census_diff_change(&diff->total);
    while (view.shown < diff->count && view.shown < most_rows &&
           (!clear_only || is_clear(diff, &diff->rows[view.shown]))) {
        struct census_sum change = census_diff_change(&diff->rows[view.shown++]);
        census_match_add_sum(&view.other, (struct census_sum){-change.bytes, -change.objects, -change.direct_bytes});
    }
    view.sentence = say_change(diff);
    add_notes(&view.notes, before, after);
    return view;
}

void census_diff_view_close(struct census_diff_view *view)
{
    census_diff_clear(&view->diff);
    free(view->sentence);
    notes_clear(&view->notes);
}

struct string_list census_diff_view_remarks(const struct census_diff_view *view, const struct census_diff_row *row,
                                            struct path_form form)
{
    struct string_list lines = {0};
    struct census_sum change = census_diff_change(row);
    if (llabs(change.direct_bytes) > llabs(change.bytes) / 20)
        string_list_add(&lines, memory_format("%s of direct memory", change_of((double)change.direct_bytes).text));
    if (row->error > census_diff_weight(row) / 20)
        string_list_add(&lines, memory_format("may be off by up to %s: a census leaves out light paths",
                                              units_size((double)row->error).text));
    if (row->moved) {
        char *old = path_words_take(census_diff_old_path(&view->diff, row, HOLDERS_BRIEF), form);
        string_list_add(&lines, memory_format("in OLD it was reached by %s", old));
        free(old);
    }
    return lines;
}

char *census_diff_view_headline(const struct census_diff_view *view)
{
    const struct census_diff *diff = &view->diff;
    struct words total = change_of((double)census_diff_change(&diff->total).bytes);
    if (view->shown == 0)
        return memory_format("The reachable heap changed by %s, and no holder by much.", total.text);
    struct census_sum change = census_diff_change(diff->rows);
    bool direct = llabs(change.direct_bytes) > llabs(change.bytes);
    char *path = path_words_take(census_diff_path(diff, diff->rows, HOLDERS_BRIEF), (struct path_form){0, true});
    char *sentence = memory_format("The reachable heap changed by %s. The largest change is %s%s, in %s.", total.text,
                                   change_of((double)(direct ? change.direct_bytes : change.bytes)).text,
                                   direct ? " of direct memory" : "", path);
    free(path);
    return sentence;
}

bool census_diff_view_is_same(const struct census *before, const struct census *after)
{
    return before->time_ms == after->time_ms && before->totals.bytes == after->totals.bytes;
}
