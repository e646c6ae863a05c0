#include "tools/view/leaks_view.h"

#include "profile/model/site.h"
#include "profile/query/summary.h"
#include "profile/util/memory.h"
#include "tools/cli/message.h"
#include "tools/client/target.h"
#include "tools/view/holders_view.h"
#include "tools/view/verdict.h"
#include "tools/view/ranking.h"

#include <math.h>
#include <stdlib.h>

enum {
    USUAL_ROWS = 10,
    SUSPECTS = 3, /* so many unknown rows may show their stack */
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
static size_t choose_usual_rows(struct leaks *leaks)
{
    size_t kept = verdict_is_settled(leaks) || leaks->count == 0 ? 0 : 1; /* the sentence may name the first */
    for (size_t i = kept; i < leaks->count && (kept < USUAL_ROWS || i < leaks->growing); i++) {
        if (!is_faint(&leaks->rows[i]))
            leaks->rows[kept++] = leaks->rows[i];
    }
    return kept;
}

static void print_json(const struct profile *profile, const struct leaks *leaks, const struct options *options,
                       FILE *out)
{
    const char *app = options->text[OPTION_APP];
    json_t *json = view_summary_json(profile), *rows = json_array();
    json_object_update_new(json, verdict_json(profile, leaks, app));
    for (size_t i = 0, shown = view_rows_shown(options, leaks->count, USUAL_ROWS); i < shown; i++)
        json_array_append_new(rows, verdict_row_json(profile, &leaks->rows[i], app));
    json_object_set_new(json, "rows", rows);
    if (leaks->filtered)
        json_object_set_new(json, "holders", json_null());
    else
        holders_view_annotate(json, profile);
    view_dump(json, out);
    json_decref(json);
}

static void print_paragraph(char *text, FILE *out)
{
    if (text)
        layout_paragraph(out, 0, "%s", text);
    free(text);
}

/* From 0, so that noise looks level; only a leak is drawn from its lowest point, however large that is. */
static struct words trend(const struct leaks_row *row)
{
    double base = row->verdict == LEAKS_GROWING ? row->curve[0] : 0;
    for (size_t i = 0; i < LEAKS_CURVE_POINTS; i++)
        base = fmin(base, row->curve[i]);
    return units_sparkline(row->curve, LEAKS_CURVE_POINTS, base, layout_has_unicode());
}

static void add_row(struct table *table, const struct profile *profile, const struct leaks *leaks,
                    const struct leaks_row *row, const char *app)
{
    char site[SITE_TEXT_SIZE];
    const char *class_name = profile_site(profile, row->sums.origin, app, site);
    bool churn = row->verdict == LEAKS_CHURN, dated = !churn && row->verdict != LEAKS_UNKNOWN;
    struct words rate = units_change(row->rate.bytes_per_hour, row->rate.error, true), line = trend(row);
    struct words live = view_estimate(&row->sums.live, &row->sums.basis);
    struct words unconfirmed = units_size(row->unconfirmed_bytes);
    char *since = memory_format("%s ago", units_duration((double)(leaks->to_ms - row->since_ms)).text);
    table_add_row(table, (const char *[]){leaks_verdict_name(row->verdict), churn ? "-" : rate.text, line.text,
                                          dated ? since : "-", live.text,
                                          row->unconfirmed_bytes > 0 ? unconfirmed.text : "-", site, class_name});
    free(since);
}

static bool deserves_stack(const struct leaks *leaks, size_t index)
{
    const struct leaks_row *row = &leaks->rows[index];
    if (row->verdict != LEAKS_UNKNOWN)
        return row->verdict == LEAKS_GROWING;
    return index < leaks->growing + SUSPECTS && !row->sparse &&
           row->rate.bytes_per_hour > (index == 0 && !verdict_is_settled(leaks) ? 0 : row->rate.error);
}

static void print_table(const struct profile *profile, const struct leaks *leaks, size_t shown, const char *app,
                        FILE *out)
{
    static const struct table_column columns[] = {
        {"VERDICT", TABLE_WORD}, {"PER HOUR", TABLE_NUMBER}, {"TREND", TABLE_SECOND},
        {"SINCE", TABLE_EXTRA},  {"LIVE", TABLE_SECOND},     {"UNCONFIRMED", TABLE_EXTRA},
        {"SITE", TABLE_NAME},    {"CLASS", TABLE_NAME},      {0},
    };
    if (shown == 0)
        return;
    struct table *table = table_new(columns);
    for (size_t i = 0; i < shown; i++) {
        add_row(table, profile, leaks, &leaks->rows[i], app);
        if (deserves_stack(leaks, i))
            view_add_stack(table, profile, leaks->rows[i].sums.origin);
    }
    fputc('\n', out);
    table_finish(table, out, layout_width(out));
    fputc('\n', out);
}

void leaks_view_print_notes(const struct profile *profile, const struct leaks *leaks, FILE *out)
{
    if (profile->facts.attached && leaks->count > 0 && leaks->rows[0].verdict <= LEAKS_UNKNOWN)
        VIEW_NOTE(out, "since the agent was attached late, a cache that replaces its entries looks like growth until "
                       "it has replaced them all once.");
}

static void print_verdict(const struct profile *profile, const struct leaks *leaks, size_t shown, const char *app,
                          FILE *out)
{
    print_paragraph(verdict_sentence(profile, leaks, app, false), out);
    print_table(profile, leaks, shown, app, out);
    print_paragraph(verdict_outside(profile, leaks), out);
    leaks_view_print_notes(profile, leaks, out);
}

static void print_text(const struct profile *profile, struct leaks *leaks, const struct options *options, FILE *out)
{
    struct view view = view_open(profile, options, GROUP_LIVE, USUAL_ROWS);
    size_t shown =
        options->text[OPTION_ROWS] ? view_rows_shown(options, leaks->count, USUAL_ROWS) : choose_usual_rows(leaks);
    view_print_heading(view.summary, out);
    print_verdict(profile, leaks, shown, options->text[OPTION_APP], out);
    view_print_more(shown, leaks->count, out);
    view_print_notes(&view, out);
    /* A search covers whole sites, and so what the filter leaves out. */
    if (!leaks->filtered)
        holders_view_append(profile, out);
    if (!profile->holders && leaks->growing > 0 && target_is_running(options, profile))
        layout_paragraph(out, 0,
                         "'heapsamplectl holders %s' finds the field that holds it, and pauses the JVM for that.",
                         profile->facts.id);
    view_close(&view);
}

static int finish(struct leaks *leaks, const struct options *options, FILE *out)
{
    int status = EXIT_DONE;
    if (options->text[OPTION_FAIL_ON_GROWTH]) {
        fflush(out);
        bool quiet = out == stderr && options->text[OPTION_JSON]; /* the stream must stay JSON */
        status = leaks->growing > 0 ? EXIT_FAILED : verdict_is_settled(leaks) ? EXIT_DONE : EXIT_UNSETTLED;
        if (status == EXIT_FAILED && !quiet)
            message("--fail-on-growth: %zu %s growing", leaks->growing, leaks->growing == 1 ? "site is" : "sites are");
        else if (status == EXIT_UNSETTLED && !quiet)
            message("--fail-on-growth: the data could not settle whether a site grows");
    }
    leaks_free(leaks);
    return status;
}

int leaks_view_print(const struct profile *profile, const struct options *options, FILE *out)
{
    struct leaks leaks = leaks_judge(profile, options_judging(options));
    if (options->text[OPTION_JSON])
        print_json(profile, &leaks, options, out);
    else
        print_text(profile, &leaks, options, out);
    return finish(&leaks, options, out);
}

int leaks_view_append(const struct profile *profile, const struct options *options, FILE *out)
{
    struct leaks leaks = leaks_judge(profile, options_judging(options));
    bool asked = options->text[OPTION_FAIL_ON_GROWTH], json = options->text[OPTION_JSON];
    if (json && asked)
        print_json(profile, &leaks, options, out);
    if (!json && (asked || leaks.growing > 0))
        fputc('\n', out);
    if (!json && asked)
        print_verdict(profile, &leaks, leaks.growing, options->text[OPTION_APP], out);
    else if (!json && leaks.growing > 0)
        print_paragraph(verdict_sentence(profile, &leaks, options->text[OPTION_APP], false), out);
    return finish(&leaks, options, out);
}
