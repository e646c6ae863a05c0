#include "tools/view/report_change.h"

#include "profile/util/memory.h"
#include "tools/cli/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const struct diff_row *report_change_next_clear(const struct diff_view *view, const struct diff_row *row)
{
    for (size_t i = (size_t)(row - view->rows.items); i < view->rows.count; i++) {
        if (!diff_within_error(&view->rows.items[i]))
            return &view->rows.items[i];
    }
    return NULL;
}

static const struct diff_row *largest_clear(const struct diff_view *view)
{
    return report_change_next_clear(view, view->rows.items);
}

/* Far more is allocated than is ever live, so each change counts as a share of its own total. */
static double largest_share(const struct diff_view *view)
{
    const struct diff_row *row = largest_clear(view), *total = &view->rows.total;
    enum group_order order = view->grouping.order;
    double whole = fmax(group_measure(&total->before, order).bytes, group_measure(&total->after, order).bytes);
    return row ? fabs(row->change) / whole : 0;
}

static bool allocation_leads(const struct report_change *change)
{
    if (!change->has_live)
        return true;
    /* Within one JVM the allocated bytes always grow, and that is no change in what the program does. */
    if (change->live.rows.same_jvm && largest_clear(&change->live))
        return false;
    return largest_share(&change->allocated) > largest_share(&change->live);
}

static void add_new_notes(struct notes *notes, const struct notes *more)
{
    for (size_t nth = 0; nth < more->count; nth++) {
        const struct note *note = &more->items[nth];
        bool known = false;
        for (size_t i = 0; i < notes->count; i++)
            known |= strcmp(notes->items[i].text, note->text) == 0;
        if (known)
            continue;
        struct note *copy = notes_add(notes, "%s", note->text);
        copy->label = note->label;
        for (size_t i = 0; i < note->frames.count; i++)
            string_list_add(&copy->frames, memory_format("%s", note->frames.items[i]));
    }
}

struct report_change report_change_open(const struct profile *before, const struct profile *after,
                                        const struct options *options)
{
    struct report_change change = {
        .live = diff_view_open(before, after, options_grouping(options, GROUP_LIVE), SIZE_MAX),
        .allocated = diff_view_open(before, after, options_grouping(options, GROUP_ALLOCATED), SIZE_MAX),
        .has_live = jvm_info_has_live(&before->facts) && jvm_info_has_live(&after->facts),
    };
    change.allocation_leads = allocation_leads(&change);
    add_new_notes(&change.notes, &change.live.notes);
    add_new_notes(&change.notes, &change.allocated.notes);
    return change;
}

void report_change_close(struct report_change *change)
{
    diff_view_close(&change->live);
    diff_view_close(&change->allocated);
    notes_clear(&change->notes);
}

static char *say_largest(const struct diff_view *view)
{
    const struct diff_row *row = largest_clear(view);
    if (!row)
        return memory_format("No site changed by more than its error.");
    struct diff_view_name name = diff_view_name(view, row, row->in_after);
    bool allocated = view->grouping.order == GROUP_ALLOCATED;
    const char *way = row->change < 0 ? "less" : allocated && view->rows.same_jvm ? "in between" : "more";
    return memory_format("%s (%s) %s %s %s.", name.site, name.class_name, allocated ? "allocated" : "holds",
                         units_change(fabs(row->change), row->error, false).text, way);
}

static struct words say_total(const struct diff_view *view)
{
    const struct diff_row *total = &view->rows.total;
    if (diff_within_error(total))
        return total->error < 0.5 ? units_words("are the same")
                                  : units_words("are the same within %s", units_size(total->error).text);
    return units_words("%s by %s", total->change > 0 ? "rose" : "fell",
                       units_change(fabs(total->change), total->error, false).text);
}

char *report_change_sentence(const struct report_change *change)
{
    if (change->live.by_holder.sentence && (!change->has_live || change->live.rows.count == 0))
        return census_diff_view_headline(&change->live.by_holder);
    char *largest = say_largest(change->allocation_leads ? &change->allocated : &change->live);
    struct words live = say_total(&change->live), allocated = say_total(&change->allocated);
    char *sentence =
        !change->has_live
            ? memory_format(
                  "%s Only the allocated bytes can be compared, since one side has nothing live yet. They %s.", largest,
                  allocated.text)
        : change->allocation_leads ? memory_format("%s In all, the allocated bytes %s, and the live bytes %s.", largest,
                                                   allocated.text, live.text)
                                   : memory_format("%s In all, the live bytes %s, and the allocated bytes %s.", largest,
                                                   live.text, allocated.text);
    free(largest);
    return sentence;
}
