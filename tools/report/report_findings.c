#include "tools/report/report_findings.h"

#include "tools/report/report_figures.h"
#include "tools/view/ranking.h"
#include "tools/view/words/finding_words.h"
#include "tools/view/words/outside_words.h"

#include <stdlib.h>

enum {
    CHANGES_MOST = 3
};

static json_t *take_text(char *text)
{
    json_t *json = json_string(text);
    free(text);
    return json;
}

static json_t *callers_json(const struct finding_view *finding)
{
    json_t *callers = json_array();
    for (size_t i = 1; i < finding->stack.count; i++) {
        if (!finding_view_is_glue(finding->stack.items[i]))
            json_array_append_new(callers, json_string(finding->stack.items[i]));
    }
    return callers;
}

static json_t *finding_json(const struct finding_view *finding)
{
    const struct finding *facts = &finding->facts;
    const char *state = facts->stopped_ms ? "stopped" : facts->confirmed ? "growing" : "unknown";
    json_t *stack = string_list_json(&finding->inner), *outer = string_list_json(&finding->stack);
    json_array_extend(stack, outer);
    json_decref(outer);
    if (finding->truncated)
        json_array_append_new(stack, json_string(RANKING_CUT));
    char *advice = outside_words_advice(finding);
    return json_pack("{s:s, s:s, s:o*, s:s, s:o, s:o, s:s*, s:s*, s:o, s:o, s:o, s:I}", "kind",
                     finding_kind_key(facts->kind), "verb", outside_words_verb(finding), "advice",
                     advice ? take_text(advice) : NULL, "state", state, "title",
                     take_text(finding_words_title(finding)), "size", take_text(finding_words_size(finding)), "site",
                     finding->site, "class", finding->class_name, "stack", stack, "callers", callers_json(finding),
                     "holder", string_list_json(&finding->holder.links), "held_at", (json_int_t)finding->holder.holder);
}

json_t *report_findings(const struct finding_views *findings)
{
    json_t *all = json_array();
    for (size_t i = 0; i < findings->count; i++)
        json_array_append_new(all, finding_json(&findings->items[i]));
    return all;
}

static void add_changes(json_t *all, const struct diff_view *view)
{
    json_t *rows = json_array();
    for (const struct diff_row *row = report_change_next_clear(view, view->rows.items);
         row && json_array_size(rows) < CHANGES_MOST; row = report_change_next_clear(view, row + 1)) {
        struct diff_view_name name = diff_view_name(view, row, row->in_after);
        json_array_append_new(rows, json_pack("{s:s, s:s, s:s, s:s}", "site", name.site, "class", name.class_name,
                                              "change", report_figures_change(row->change, row->error).text, "trend",
                                              row->change > 0 ? "grew" : "shrank"));
    }
    json_array_append_new(
        all, json_pack("{s:s, s:o}", "metric", view->grouping.order == GROUP_LIVE ? "live" : "alloc", "rows", rows));
}

json_t *report_findings_changes(const struct report_change *change)
{
    json_t *all = json_array();
    add_changes(all, change->allocation_leads ? &change->allocated : &change->live);
    if (change->has_live)
        add_changes(all, change->allocation_leads ? &change->live : &change->allocated);
    return all;
}
