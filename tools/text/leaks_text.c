#include "tools/text/leaks_text.h"

#include "tools/cli/layout.h"
#include "tools/text/holders_text.h"
#include "tools/text/ranking_text.h"
#include "tools/text/subject_text.h"

#include <math.h>

enum {
    SUSPECTS = 3, /* so many unknown rows may show their stack */
    CHAINS = 3,   /* of each site's holders */
};

/* From 0, so that noise looks level; only a leak is drawn from its lowest point, however large that is. */
static struct words trend(const struct leaks_row *row)
{
    double base = row->verdict == LEAKS_GROWING ? row->curve[0] : 0;
    for (size_t i = 0; i < LEAKS_CURVE_POINTS; i++)
        base = fmin(base, row->curve[i]);
    return units_sparkline(row->curve, LEAKS_CURVE_POINTS, base, layout_has_unicode());
}

static void add_row(struct table *table, const struct leaks_view *view, const struct leaks_row *row)
{
    char site[SITE_TEXT_SIZE];
    const char *class_name = profile_site(view->profile, row->sums.origin, view->app, site);
    bool churn = row->verdict == LEAKS_CHURN, dated = !churn && row->verdict != LEAKS_UNKNOWN;
    struct words rate = units_change(row->rate.bytes_per_hour, row->rate.error, true), line = trend(row);
    struct words live = units_sum(&row->sums.live, &row->sums.basis), unconfirmed = units_size(row->unconfirmed_bytes);
    struct words since =
        units_words("%s ago", units_duration((double)(view->verdict.leaks.to_ms - row->since_ms)).text);
    table_add_row(table, (const char *[]){leaks_verdict_name(row->verdict), churn ? "-" : rate.text, line.text,
                                          dated ? since.text : "-", live.text,
                                          row->unconfirmed_bytes > 0 ? unconfirmed.text : "-", site, class_name});
}

static bool deserves_stack(const struct verdict *verdict, size_t index)
{
    const struct leaks_row *row = &verdict->leaks.rows[index];
    if (row->verdict != LEAKS_UNKNOWN)
        return row->verdict == LEAKS_GROWING;
    return index < verdict->leaks.growing + SUSPECTS && !row->sparse &&
           row->rate.bytes_per_hour > (index == 0 && !verdict->settled ? 0 : row->rate.error);
}

static void print_table(const struct leaks_view *view, size_t shown, FILE *out)
{
    static const struct table_column columns[] = {
        {"VERDICT", TABLE_WORD}, {"PER HOUR", TABLE_NUMBER}, {"TREND", TABLE_SECOND},
        {"SINCE", TABLE_EXTRA},  {"LIVE", TABLE_SECOND},     {"UNCONFIRMED", TABLE_EXTRA},
        {"SITE", TABLE_NAME},    {"CLASS", TABLE_NAME},      {0},
    };
    const struct leaks_row *rows = view->verdict.leaks.rows;
    struct table *table = table_new(columns);
    for (size_t i = 0; i < shown; i++) {
        add_row(table, view, &rows[i]);
        if (deserves_stack(&view->verdict, i))
            ranking_text_stack(table, view->profile, rows[i].sums.origin);
    }
    fputc('\n', out);
    table_finish(table, out, layout_width(out));
    fputc('\n', out);
}

static void print_verdict(const struct leaks_view *view, size_t shown, FILE *out)
{
    layout_paragraph(out, 0, "%s", view->verdict.sentence);
    if (shown > 0)
        print_table(view, shown, out);
    if (view->verdict.outside)
        layout_paragraph(out, 0, "%s", view->verdict.outside);
    subject_text_notes(&view->verdict_notes, out);
}

void leaks_text_print(const struct leaks_view *view, FILE *out)
{
    subject_text_heading(&view->subject, out);
    print_verdict(view, view->shown, out);
    ranking_text_more(view->shown, view->verdict.leaks.count, out);
    subject_text_notes(&view->notes, out);
    if (view->holders.holders) {
        fputc('\n', out);
        holders_text_print(&view->holders, CHAINS, out);
    }
    if (view->can_search)
        layout_paragraph(out, 0, "'heapsamplectl holders %s' finds the field that holds it, with one short pause.",
                         view->profile->facts.id);
}

void leaks_text_append(const struct leaks_view *view, bool asked, FILE *out)
{
    size_t growing = view->verdict.leaks.growing;
    if (!asked && growing == 0)
        return;
    fputc('\n', out);
    if (asked)
        print_verdict(view, growing, out);
    else
        layout_paragraph(out, 0, "%s", view->verdict.sentence);
}
