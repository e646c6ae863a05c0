#include "tools/report/report_data.h"

#include "profile/holders/holders_path.h"
#include "profile/model/site.h"
#include "profile/query/diff.h"
#include "profile/query/summary.h"
#include "profile/util/memory.h"
#include "tools/view/fleet_verdict.h"
#include "tools/report/report_history.h"
#include "tools/report/report_stacks.h"
#include "tools/view/diff_view.h"
#include "tools/view/fleet.h"
#include "tools/view/holders_view.h"
#include "tools/view/leaks_view.h"
#include "tools/view/verdict.h"
#include "tools/view/ranking.h"

#include <stdlib.h>

/* Takes the text. */
static json_t *string_from(char *text)
{
    json_t *string = json_string(text);
    free(text);
    return string;
}

/* Catches what the text views print. */
struct notes {
    FILE *out;
    char *text;
    size_t length;
};

static void open_notes(struct notes *notes)
{
    notes->out = open_memstream(&notes->text, &notes->length);
    if (!notes->out)
        memory_exhausted();
}

static json_t *close_notes(struct notes *notes)
{
    if (fclose(notes->out) != 0)
        memory_exhausted();
    return string_from(notes->text);
}

static json_t *row_json(struct report_stacks *stacks, const struct profile *profile, uint32_t id, const char *app)
{
    char site[SITE_TEXT_SIZE];
    const char *class_name = profile_site(profile, id, app, site);
    return json_pack("{s:s, s:s, s:I}", "site", site, "class", class_name, "path",
                     report_stacks_path(stacks, profile, id));
}

static void set_sum(json_t *row, const char *name, const struct estimate *sum, const struct estimate *basis)
{
    view_set_estimate(row, name, sum, basis);
    char *key = memory_format("%s_samples", name);
    json_object_set_new(row, key, json_integer((json_int_t)sum->samples));
    free(key);
}

static json_t *rows_json(struct report_stacks *stacks, const struct profile *profile, const struct options *options,
                         enum group_order order)
{
    json_t *array = json_array();
    struct group_rows rows = group_profile(profile, options_grouping(options, order));
    for (size_t i = 0; i < rows.count; i++) {
        const struct group_row *row = &rows.items[i];
        json_t *json = row_json(stacks, profile, row->origin, options->text[OPTION_APP]);
        if (order == GROUP_LIVE) {
            set_sum(json, "live", &row->live, &row->basis);
            set_sum(json, "young", &row->young, &row->basis);
            set_sum(json, "alloc", &row->allocated, &row->allocated);
            json_object_set_new(json, "age_ms", json_integer(estimate_round(row->age_ms)));
        } else {
            set_sum(json, "garbage", &row->garbage, &row->allocated);
            json_object_set_new(json, "lifetime_ms", json_integer(estimate_round(row->lifetime_ms)));
        }
        json_array_append_new(array, json);
    }
    free(rows.items);
    return array;
}

/* Takes `judged`. */
static json_t *tables_json(struct report_stacks *stacks, const struct profile *profile, json_t *judged,
                           const struct options *options)
{
    return json_pack("{s:o, s:o, s:{s:o, s:o}}", "leaks", judged, "sites",
                     rows_json(stacks, profile, options, GROUP_LIVE), "garbage", "frequent",
                     rows_json(stacks, profile, options, GROUP_FREQUENT), "recent",
                     rows_json(stacks, profile, options, GROUP_RECENT));
}

static json_t *held_json(const struct holders *holders)
{
    json_t *json = holders_json(holders, SIZE_MAX);
    for (size_t i = 0; i < holders->chain_count; i++) {
        struct texts brief = holders_path(holders, &holders->chains[i], HOLDERS_BRIEF);
        json_object_set_new(json_array_get(json_object_get(json, "rows"), i), "brief", texts_json(&brief));
        texts_clear(&brief);
    }
    struct notes notes = {0};
    open_notes(&notes);
    holders_view_print_notes(holders, notes.out);
    json_object_set_new(json, "notes", close_notes(&notes));
    json_object_set_new(json, "pauses", string_from(holders_view_pauses(holders)));
    return json;
}

static json_t *findings_json(struct report_stacks *stacks, const struct profile *profile, const struct leaks *leaks,
                             const struct options *options)
{
    json_t *judged = json_array();
    for (size_t i = 0; i < leaks->count; i++) {
        json_t *row = verdict_row_json(profile, &leaks->rows[i], options->text[OPTION_APP]);
        json_object_del(row, "stack");
        json_object_set_new(row, "path", json_integer(report_stacks_path(stacks, profile, leaks->rows[i].sums.origin)));
        json_array_append_new(judged, row);
    }
    json_t *findings = tables_json(stacks, profile, judged, options);
    json_object_set_new(findings, "history",
                        report_history(profile, leaks, options->text[OPTION_SINCE] ? leaks->from_ms : 0));
    if (profile->holders)
        json_object_set_new(findings, "holders", held_json(profile->holders));
    return findings;
}

/* Takes all but the view, whose notes it adds to those that are there. */
static json_t *page_json(const struct view *view, struct notes *notes, json_t *verdict, struct report_stacks *stacks,
                         json_t *findings)
{
    view_print_notes(view, notes->out);
    return json_pack("{s:[O], s:o, s:o, s:o, s:o}", "subjects", view->summary, "notes", close_notes(notes), "verdict",
                     verdict, "stacks", report_stacks_close(stacks), "findings", findings);
}

json_t *report_data(const struct profile *profile, const struct options *options)
{
    struct leaks leaks = leaks_judge(profile, options_judging(options));
    struct report_stacks stacks = report_stacks_open(profile);
    json_t *findings = findings_json(&stacks, profile, &leaks, options);
    struct view view = view_open(profile, options, GROUP_LIVE, SIZE_MAX);
    struct notes notes = {0};
    open_notes(&notes);
    leaks_view_print_notes(profile, &leaks, notes.out);
    json_t *data =
        page_json(&view, &notes, verdict_json(profile, &leaks, options->text[OPTION_APP]), &stacks, findings);
    view_close(&view);
    leaks_free(&leaks);
    return data;
}

json_t *report_data_merged(const struct profile *sum, json_t *parts, const struct options *options)
{
    json_t *growing = report_parts_growing(parts), *verdict = report_parts_verdict(parts, growing);
    for (size_t i = 0; i < json_array_size(parts); i++)
        json_object_del(json_object_get(json_array_get(parts, i), "verdict"), "growing");
    struct view view = view_open(sum, options, GROUP_LIVE, SIZE_MAX);
    parts_annotate(view.summary, parts);
    struct report_stacks stacks = report_stacks_open(sum);
    struct notes notes = {0};
    open_notes(&notes);
    if (sum->facts.attached && json_array_size(growing) > 0)
        VIEW_NOTE(notes.out,
                  "after a late attach, a cache looks like growth until it has replaced all its entries once.");
    json_t *data = page_json(&view, &notes, verdict, &stacks, tables_json(&stacks, sum, growing, options));
    view_close(&view);
    return data;
}

static json_t *change_json(struct report_stacks *stacks, const struct profile *profile, const struct diff_row *row,
                           const char *app)
{
    json_t *json = row_json(stacks, profile, row->in_after ? row->after.origin : row->before.origin, app);
    set_sum(json, "old_live", &row->before.live, &row->before.basis);
    set_sum(json, "new_live", &row->after.live, &row->after.basis);
    json_object_set_new(json, "live_bytes_change", json_real(row->change));
    json_object_set_new(json, "live_bytes_change_error", json_real(row->error));
    json_object_set_new(json, "moved", json_boolean(row->moved));
    json_object_set_new(json, "summed", json_boolean(row->summed));
    return json;
}

/* `changes` holds the rows as JSON. */
static char *compared_sentence(const struct diff_rows *rows, const json_t *changes)
{
    struct words total = units_change(rows->total.change, rows->total.error, true);
    const char *doubt = diff_within_error(&rows->total) ? ", which is within the error" : "";
    for (size_t i = 0; i < rows->count; i++) {
        const struct diff_row *row = &rows->items[i];
        if (!diff_within_error(row))
            return memory_format("The live bytes changed by %s%s. The largest clear change is %s, at %s.", total.text,
                                 doubt, units_change(row->change, row->error, true).text,
                                 json_string_value(json_object_get(json_array_get(changes, i), "site")));
    }
    return memory_format("The live bytes changed by %s%s. No site changed by more than its error.", total.text, doubt);
}

json_t *report_data_compared(const struct profile *before, const struct profile *after, const struct options *options)
{
    struct diff_rows rows = diff_profiles(before, after, options_grouping(options, GROUP_LIVE));
    struct report_stacks stacks = report_stacks_compare(before, after);
    json_t *changes = json_array();
    for (size_t i = 0; i < rows.count; i++) {
        const struct diff_row *row = &rows.items[i];
        json_array_append_new(changes,
                              change_json(&stacks, row->in_after ? after : before, row, options->text[OPTION_APP]));
    }
    char *sentence =
        jvm_info_has_live(&before->facts) && jvm_info_has_live(&after->facts)
            ? compared_sentence(&rows, changes)
            : memory_format("Only the allocated bytes can be compared, since one side has nothing live yet.");
    struct notes notes = {0};
    open_notes(&notes);
    changes_print_notes(before, after, &rows, notes.out);
    free(rows.items);
    return json_pack("{s:[o, o], s:o, s:{s:o, s:s}, s:o, s:o}", "subjects", view_summary_json(before),
                     view_summary_json(after), "notes", close_notes(&notes), "verdict", "sentence",
                     string_from(sentence), "answer", "compared", "stacks", report_stacks_close(&stacks), "changes",
                     changes);
}
