#include "tools/cli/command.h"
#include "tools/client/target.h"
#include "tools/view/ranking.h"

#include <inttypes.h>

enum {
    USUAL_ROWS = 20
};

static void add_keys(json_t *object, const struct view *view, const struct group_row *row)
{
    (void)view;
    json_object_set_new(object, "samples", json_integer((json_int_t)row->garbage.samples));
    view_set_estimate(object, "garbage", &row->garbage, &row->allocated);
    json_object_set_new(object, "mean_lifetime_ms", json_integer(estimate_round(row->lifetime_ms)));
    json_object_set_new(object, "last_death_ms", json_integer(row->last_death_ms));
}

static void fill(struct words *cells, const struct view *view, const struct group_row *row)
{
    cells[0] = view_estimate(&row->garbage, &row->allocated);
    cells[1] = view_share(view, row);
    cells[2] = units_count((double)row->garbage.samples);
    cells[3] = units_duration(row->lifetime_ms);
}

static void print_text(const struct view *view)
{
    static const struct table_column columns[] = {
        {"GARBAGE", TABLE_NUMBER}, {"SHARE", TABLE_EXTRA}, {"SAMPLES", TABLE_EXTRA}, {"LIVED", TABLE_NUMBER}, {0}};
    const struct profile *profile = view->profile;
    const struct jvm_info *facts = &profile->facts;
    struct estimate total = view->whole.garbage;
    view_print_heading(view->summary, stdout);
    if (total.samples == 0)
        layout_paragraph(stdout, 0, "No garbage: %s.",
                         facts->collections == 0 ? "no collection has run" : "no sample has been found dead");
    else if (view->grouping.order == GROUP_RECENT)
        layout_paragraph(stdout, 2, "What died last: %s, from the last %" PRIu64 " samples found dead",
                         view_estimate(&total, &total).text, total.samples);
    else
        layout_paragraph(stdout, 2, "What dies most: %s collected in %s, from %" PRIu64 " samples",
                         view_estimate(&profile->collected, &profile->collected).text,
                         units_duration((double)(facts->time_ms - facts->totals_since_ms)).text, total.samples);
    view_print_filter(view, stdout);
    view_print_table(view, stdout, columns, fill);
    view_print_notes(view, stdout);
}

static int garbage(const struct options *options)
{
    bool recent = options->text[OPTION_RECENT];
    if (recent && options->text[OPTION_FREQUENT])
        return message_usage("give --recent or --frequent, not both");
    struct profile *profile = NULL;
    int status = target_profile(options, &profile);
    if (status != EXIT_DONE)
        return status;
    struct view view = view_open(profile, options, recent ? GROUP_RECENT : GROUP_FREQUENT, USUAL_ROWS);
    if (options->text[OPTION_JSON]) {
        json_object_set_new(view.summary, "store", json_string(recent ? "recent" : "frequent"));
        view_set_estimate(json_object_get(view.summary, "totals"), "collected", &profile->collected,
                          &profile->collected);
        view_print_json(&view, stdout, add_keys);
    } else {
        print_text(&view);
    }
    view_close(&view);
    profile_free(profile);
    return EXIT_DONE;
}

const struct command cmd_garbage = {
    .name = "garbage",
    .summary = "show what dies most, or what died last",
    .details = "Shows what dies most, or what died last. LIVED is the mean time from an\n"
               "allocation until a collection found it dead.",
    .syntax = {OPERANDS_TARGET, TAKES(GC) | TAKES(RECENT) | TAKES(FREQUENT) | TAKES_GROUPING | TAKES_CLIENT},
    .run = garbage,
};
