#include "tools/text/diff_text.h"

#include "tools/cli/layout.h"
#include "tools/text/census_diff_text.h"
#include "tools/text/ranking_text.h"
#include "tools/text/subject_text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    WAS_MAX = 28 /* more would leave a row too little room for its site */
};

static struct words side_size(const struct diff_view *view, const struct group_row *side)
{
    struct estimate sum = group_measure(side, view->grouping.order);
    return sum.samples > 0 ? units_size(sum.bytes) : (struct words){"-"};
}

/* The old name, from the start of the part in which it differs. */
static struct words was(const char *old, const char *new)
{
    const char *part = old;
    for (size_t i = 0; old[i] && (i == 0 || old[i - 1] == new[i - 1]); i++)
        part = old[i] == new[i] && strchr("$.:", old[i]) ? old + i : part;
    return strlen(part) > WAS_MAX ? units_words("renamed") : units_words("was %s", part);
}

static struct words remark_on(const struct diff_view *view, const struct diff_row *row,
                              const struct diff_view_name *name)
{
    if (row->several.methods || row->several.classes)
        return units_words("all numbers");
    if (row->summed || !row->moved)
        return units_words("%s", row->summed ? "all lines" : "");
    struct diff_view_name old = diff_view_name(view, row, false);
    if (view->grouping.by != GROUP_BY_CLASS && strcmp(old.site, name->site) != 0)
        return was(old.site, name->site);
    return strcmp(old.class_name, name->class_name) != 0 ? was(old.class_name, name->class_name)
                                                         : units_words("in a caller");
}

static void add_row(struct table *table, const struct diff_view *view, const struct diff_row *row)
{
    struct diff_view_name name = diff_view_name(view, row, row->in_after);
    struct words change = units_change(row->change, row->error, true), remark = remark_on(view, row, &name);
    struct words before = side_size(view, &row->before), after = side_size(view, &row->after);
    table_add_row(table, (const char *[]){change.text, diff_within_error(row) ? "~" : "", before.text, after.text,
                                          name.site, name.class_name, remark.text});
    if (view->grouping.by == GROUP_BY_STACK)
        ranking_text_stack(table, name.profile, name.origin);
}

static void print_table(const struct diff_view *view, FILE *out)
{
    enum group_by by = view->grouping.by;
    bool faint = false;
    for (size_t i = 0; i < view->shown; i++)
        faint |= diff_within_error(&view->rows.items[i]);
    const struct table_column columns[] = {
        {"CHANGE", TABLE_NUMBER},
        {"", faint ? TABLE_WORD : TABLE_HIDDEN},
        {"OLD", TABLE_EXTRA},
        {"NEW", TABLE_SECOND},
        {by == GROUP_BY_METHOD ? "METHOD" : "SITE", by == GROUP_BY_CLASS ? TABLE_HIDDEN : TABLE_NAME},
        {"CLASS", by == GROUP_BY_METHOD ? TABLE_HIDDEN : TABLE_NAME},
        {"MOVED", view->any_moved ? TABLE_WORD : TABLE_HIDDEN},
        {0},
    };
    struct table *table = table_new(columns);
    for (size_t i = 0; i < view->shown; i++) {
        if (by == GROUP_BY_STACK && i > 0)
            table_add_detail(table, "");
        add_row(table, view, &view->rows.items[i]);
    }
    fputc('\n', out);
    table_finish(table, out, layout_width(out));
    fputc('\n', out);
    ranking_text_more(view->shown, view->rows.count, out);
    if (faint)
        layout_paragraph(out, 0, "~ marks a change within its error, which may be no change at all.");
}

static void print_heading(const char *side, const struct jvm_info *facts, FILE *out)
{
    layout_paragraph(out, 5, "%s: %s (pid %" PRId64 ", %s) at %s%s, heap %s used", side, facts->name, facts->pid,
                     facts->state, units_time(facts->time_ms).text, facts->peak ? ", its peak" : "",
                     units_size((double)facts->heap_used_bytes).text);
}

void diff_text_heading(const struct subject *before, const struct subject *after, FILE *out)
{
    print_heading("OLD", &before->summary->facts, out);
    print_heading("NEW", &after->summary->facts, out);
    subject_text_alarm(after, out);
}

void diff_text_print(const struct diff_view *view, FILE *out)
{
    const char *bytes = view->grouping.order == GROUP_ALLOCATED ? "Allocated" : "Live";
    const char *filtered = view->grouping.filter ? " that pass the filter" : "";
    diff_text_heading(&view->before.subject, &view->after.subject, out);
    char *total = diff_view_total(view);
    if (view->rows.count == 0)
        layout_paragraph(out, 0, "%s bytes: none on either side%s.", bytes, filtered);
    else
        layout_paragraph(out, 2, "%s bytes%s: %s", bytes, filtered, total);
    free(total);
    if (view->shown > 0)
        print_table(view, out);
    subject_text_notes(&view->notes, out);
    if (view->by_holder.sentence) {
        fputc('\n', out);
        census_diff_text_print(&view->by_holder, false, "--by holder", out);
    }
}

void diff_text_grown(const struct diff_limit *limit, FILE *out)
{
    if (limit->grown_count > 0)
        fputs(limit->outcome == DIFF_LIMIT_WITHIN ? "Other rows make up for these, each of which is over the limit:\n"
                                                  : "What grew most:\n",
              out);
    for (const struct diff_limit_row *row = limit->grown; row < limit->grown + limit->grown_count; row++)
        fprintf(out, "  %s  %s\n", units_change(row->change, row->error, true).text, row->name);
}
