#include "tools/view/diff_view.h"

#include "profile/model/site.h"
#include "profile/query/diff.h"
#include "profile/query/summary.h"
#include "tools/notes/alarm.h"
#include "tools/notes/heap_gap_note.h"
#include "tools/view/ranking.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    USUAL_ROWS = 20
};

struct changes {
    const struct profile *before, *after;
    struct group_options grouping;
    struct diff_rows rows;
    size_t shown;
};

/* What a row is called on one side. */
struct name {
    const struct profile *profile;
    uint32_t origin;
    const char *class_name;
    char site[SITE_TEXT_SIZE];
};

static void name_side(const struct changes *changes, const struct diff_row *row, bool after, struct name *name)
{
    name->profile = after ? changes->after : changes->before;
    name->origin = after ? row->after.origin : row->before.origin;
    name->class_name = profile_site(name->profile, name->origin, changes->grouping.app, name->site);
    if (row->summed && changes->grouping.by == GROUP_BY_SITE)
        name->site[site_method_length(name->site)] = '\0';
}

static bool is_by_allocation(const struct changes *changes)
{
    return changes->grouping.order == GROUP_ALLOCATED;
}

static void set_side(json_t *object, const char *live, const char *allocated, const struct group_row *side)
{
    view_set_estimate(object, live, &side->live, &side->basis);
    view_set_estimate(object, allocated, &side->allocated, &side->allocated);
}

static void set_change(json_t *object, const struct diff_row *row)
{
    json_object_set_new(object, "live_bytes_change", view_whole(row->after.live.bytes - row->before.live.bytes));
    json_object_set_new(object, "live_bytes_change_error", json_integer(estimate_round(row->live_error)));
    json_object_set_new(object, "unsettled_bytes", json_integer(estimate_round(diff_doubt_bytes(row))));
    json_object_set_new(object, "alloc_bytes_change",
                        view_whole(row->after.allocated.bytes - row->before.allocated.bytes));
    json_object_set_new(object, "alloc_bytes_change_error", json_integer(estimate_round(row->allocated_error)));
    json_object_set_new(object, "within_error", json_boolean(diff_within_error(row)));
    set_side(object, "old_live", "old_alloc", &row->before);
    set_side(object, "new_live", "new_alloc", &row->after);
}

static json_t *row_json(const struct changes *changes, const struct diff_row *row)
{
    struct name name;
    name_side(changes, row, row->in_after, &name);
    json_t *object = json_pack("{s:s, s:s, s:I}", "site", name.site, "class", name.class_name, "samples",
                               (json_int_t)group_samples(&row->before) + (json_int_t)group_samples(&row->after));
    set_change(object, row);
    view_set_stack(object, name.profile, name.origin);
    json_object_set_new(object, "moved", json_boolean(row->moved));
    json_object_set_new(object, "summed", json_boolean(row->summed));
    if (row->in_before)
        name_side(changes, row, false, &name);
    json_object_set_new(object, "old_site", row->in_before ? json_string(name.site) : json_null());
    return object;
}

static void print_json(const struct changes *changes, FILE *out)
{
    json_t *root = view_summary_json(changes->after), *rows = json_array();
    set_change(json_object_get(root, "totals"), &changes->rows.total);
    json_object_set_new(root, "old", view_summary_json(changes->before));
    json_object_set_new(root, "same_jvm", json_boolean(changes->rows.same_jvm));
    json_object_set_new(root, "sort", json_string(is_by_allocation(changes) ? "alloc" : "live"));
    for (size_t i = 0; i < changes->shown; i++)
        json_array_append_new(rows, row_json(changes, &changes->rows.items[i]));
    json_object_set_new(root, "rows", rows);
    view_dump(root, out);
    json_decref(root);
}

static struct words side_size(const struct changes *changes, const struct group_row *side)
{
    const struct estimate *sum = is_by_allocation(changes) ? &side->allocated : &side->live;
    return sum->samples > 0 ? units_size(sum->bytes) : (struct words){"-"};
}

static void add_row(struct table *table, const struct changes *changes, const struct diff_row *row)
{
    struct name name, old;
    name_side(changes, row, row->in_after, &name);
    char remark[sizeof(struct words)] = "";
    if (row->summed) {
        snprintf(remark, sizeof remark, "all lines");
    } else if (row->moved) {
        name_side(changes, row, false, &old);
        const char *line = strcmp(old.site, name.site) != 0 ? strrchr(old.site, ':') : NULL;
        snprintf(remark, sizeof remark, "%s%.16s", line ? "was " : "in a caller", line ? line : "");
    }
    struct words change = units_change(row->change, row->error, true);
    struct words before = side_size(changes, &row->before), after = side_size(changes, &row->after);
    table_add_row(table, (const char *[]){change.text, diff_within_error(row) ? "~" : "", before.text, after.text,
                                          name.site, name.class_name, remark});
    if (changes->grouping.by == GROUP_BY_STACK)
        view_add_stack(table, name.profile, name.origin);
}

static void print_table(const struct changes *changes, FILE *out)
{
    bool moved = false, faint = false;
    for (size_t i = 0; i < changes->shown; i++) {
        moved |= changes->rows.items[i].moved;
        faint |= diff_within_error(&changes->rows.items[i]);
    }
    const struct table_column columns[] = {
        {"CHANGE", TABLE_NUMBER},
        {"", faint ? TABLE_WORD : TABLE_HIDDEN},
        {"OLD", TABLE_EXTRA},
        {"NEW", TABLE_SECOND},
        {"SITE", changes->grouping.by == GROUP_BY_CLASS ? TABLE_HIDDEN : TABLE_NAME},
        {"CLASS", TABLE_NAME},
        {"MOVED", moved ? TABLE_WORD : TABLE_HIDDEN},
        {0},
    };
    struct table *table = table_new(columns);
    for (size_t i = 0; i < changes->shown; i++) {
        if (changes->grouping.by == GROUP_BY_STACK && i > 0)
            table_add_detail(table, "");
        add_row(table, changes, &changes->rows.items[i]);
    }
    fputc('\n', out);
    table_finish(table, out, layout_width(out));
    fputc('\n', out);
    view_print_more(changes->shown, changes->rows.count, out);
    if (faint)
        layout_paragraph(out, 0, "~ marks a change within its error, which may be no change at all.");
    if (moved)
        VIEW_NOTE(out,
                  "lines seem to have moved, and are matched by method. Where a method has several, they are summed.");
}

static void print_heading(const char *side, const struct profile *profile, FILE *out)
{
    const struct jvm_info *facts = &profile->facts;
    layout_paragraph(out, 5, "%s: %s (pid %lld, %s) at %s%s, heap %s used", side, facts->name, (long long)facts->pid,
                     facts->state, units_time(facts->time_ms).text, facts->peak ? ", its peak" : "",
                     units_size((double)facts->heap_used_bytes).text);
}

static void print_side_notes(const struct changes *changes, const char *side, const struct profile *profile, FILE *out)
{
    const struct jvm_info *facts = &profile->facts;
    if (!jvm_info_has_live(facts) && !is_by_allocation(changes))
        VIEW_NOTE(out,
                  "no collection had run in %s, so nothing counts as live there. Take it with --gc, or compare "
                  "allocation with --sort alloc.",
                  side);
    if (facts->attached && !changes->rows.same_jvm)
        VIEW_NOTE(out, "the agent was attached late to %s, so its earlier objects are not seen.", side);
    if (!facts->sampling)
        VIEW_NOTE(out, "sampling was stopped in %s, so its last allocations are missing.", side);
    if (facts->dropped_samples > 0 && is_by_allocation(changes))
        VIEW_NOTE(out, "samples of %s were dropped, so its allocated bytes are too low.", side);
    double bias = strtol(facts->java_version, NULL, 10) == 11 ? 0.6 : 0;
    if (bias > 0)
        VIEW_NOTE(out, "%s ran on JDK 11, whose sampler is biased: a site may be off by up to %.0f%% beyond its error.",
                  side, 100 * bias);
}

static void print_notes(const struct changes *changes, FILE *out)
{
    const struct jvm_info *before = &changes->before->facts, *after = &changes->after->facts;
    json_t *summary = view_summary_json(changes->after);
    heap_gap_print(summary, out);
    json_decref(summary);
    print_side_notes(changes, "OLD", changes->before, out);
    print_side_notes(changes, "NEW", changes->after, out);
    if (changes->rows.same_jvm && after->time_ms < before->time_ms)
        VIEW_NOTE(out, "NEW is the earlier of the two, so growth shows as shrinking.");
    if (changes->rows.same_jvm && before->totals_since_ms != after->totals_since_ms && is_by_allocation(changes))
        VIEW_NOTE(out, "the totals were reset in between, so the two sides cover different times.");
    if (is_by_allocation(changes) || after->collections == 0)
        return;
    if (changes->rows.same_jvm && after->collections == before->collections)
        VIEW_NOTE(out, "no collection ran in between, so the live bytes could not change; --gc forces one.");
    else if (diff_doubt_bytes(&changes->rows.total) > changes->rows.total.error / 4)
        VIEW_NOTE(out,
                  "%s of the error is objects that may be garbage in the old generation, or that no collection has "
                  "examined. Snapshots that are taken with --gc have none.",
                  units_size(diff_doubt_bytes(&changes->rows.total)).text);
}

void changes_print_notes(const struct profile *before, const struct profile *after, const struct diff_rows *rows,
                         FILE *out)
{
    print_notes(&(struct changes){.before = before, .after = after, .grouping.order = GROUP_LIVE, .rows = *rows}, out);
}

static void print_text(const struct changes *changes, FILE *out)
{
    const struct diff_row *total = &changes->rows.total;
    const char *bytes = is_by_allocation(changes) ? "Allocated" : "Live";
    print_heading("OLD", changes->before, out);
    print_heading("NEW", changes->after, out);
    json_t *summary = view_summary_json(changes->after);
    alarm_print(summary, out);
    json_decref(summary);
    if (changes->rows.count == 0)
        layout_paragraph(out, 0, "%s bytes: none on either side%s.", bytes,
                         changes->grouping.filter ? " that pass the filter" : "");
    else
        layout_paragraph(out, 2, "%s bytes%s: %s%s", bytes, changes->grouping.filter ? " that pass the filter" : "",
                         units_change(total->change, total->error, true).text,
                         diff_within_error(total) ? ", which is within the error" : "");
    if (changes->shown > 0)
        print_table(changes, out);
    print_notes(changes, out);
}

void changes_print(const struct profile *before, const struct profile *after, const struct options *options, FILE *out)
{
    struct changes changes = {
        before, after, options_grouping(options, (enum group_order)options->number[OPTION_SORT]), {0}, 0};
    changes.rows = diff_profiles(before, after, changes.grouping);
    changes.shown = view_rows_shown(options, changes.rows.count, USUAL_ROWS);
    if (options->text[OPTION_JSON])
        print_json(&changes, out);
    else
        print_text(&changes, out);
    free(changes.rows.items);
}
