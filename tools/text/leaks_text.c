#include "tools/text/leaks_text.h"

#include "tools/cli/layout.h"
#include "tools/text/findings_text.h"
#include "tools/text/holders_text.h"
#include "tools/text/ranking_text.h"
#include "tools/text/subject_text.h"

#include <math.h>
#include <string.h>

enum {
    SUSPECTS = 3, /* so many unknown rows may show their stack */
    CHAINS = 3,   /* of each site's holders */
    HEADING_LINES = 2,
    APPENDED_LINES = 20,
};

/* From 0, so that noise looks level; only a leak is drawn from its lowest point, however large that is. */
static struct words trend(const struct leaks_row *row)
{
    double base = row->verdict == LEAKS_GROWING ? row->curve[0] : 0;
    for (size_t i = 0; i < LEAKS_CURVE_POINTS; i++)
        base = fmin(base, row->curve[i]);
    return units_sparkline(row->curve, LEAKS_CURVE_POINTS, base, layout_has_unicode());
}

static struct units_period period_of(const struct leaks_view *view)
{
    return units_period_of((double)(view->verdict.leaks.to_ms - view->verdict.leaks.from_ms));
}

static void add_row(struct table *table, const struct leaks_view *view, const struct leaks_row *row)
{
    char site[SITE_TEXT_SIZE];
    const char *class_name = profile_site(view->profile, row->sums.origin, view->app, site);
    bool churn = row->verdict == LEAKS_CHURN, dated = !churn && row->verdict != LEAKS_UNKNOWN;
    double hours = period_of(view).hours;
    struct words rate = units_change(row->rate.bytes_per_hour * hours, row->rate.error * hours, true),
                 line = trend(row);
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

static void print_table(const struct leaks_view *view, FILE *out)
{
    const struct table_column columns[] = {
        {"VERDICT", TABLE_WORD},
        {period_of(view).title, TABLE_NUMBER},
        {"TREND", TABLE_SECOND},
        {"SINCE", TABLE_EXTRA},
        {"LIVE", TABLE_SECOND},
        {"UNCONFIRMED", TABLE_EXTRA},
        {"SITE", TABLE_NAME},
        {"CLASS", TABLE_NAME},
        {0},
    };
    const struct leaks_row *rows = view->verdict.leaks.rows;
    struct table *table = table_new(columns);
    for (size_t i = 0; i < view->shown; i++) {
        add_row(table, view, &rows[i]);
        if (deserves_stack(&view->verdict, i))
            ranking_text_stack(table, view->profile, rows[i].sums.origin);
    }
    fputc('\n', out);
    table_finish(table, out, layout_width(out));
    fputc('\n', out);
}

static size_t note_lines(const struct notes *notes)
{
    size_t lines = 0;
    for (size_t nth = 0; nth < notes->count; nth++) {
        const struct note *note = &notes->items[nth];
        lines += findings_text_lines(note->text, strlen(note->label) + 2) + note->frames.count;
    }
    return lines;
}

/* What a screen leaves for the findings. */
static size_t room_for_findings(const struct leaks_view *view, size_t lines)
{
    const struct verdict *verdict = &view->verdict;
    size_t taken = HEADING_LINES + findings_text_lines(view->subject.alarm, 0) +
                   findings_text_lines(verdict->sentence, 0) + 1 + findings_text_lines(verdict->outside, 0) +
                   note_lines(&view->verdict_notes) + note_lines(&view->notes);
    return lines > taken ? lines - taken : 0;
}

static void print_remarks(const struct leaks_view *view, FILE *out)
{
    if (view->verdict.outside)
        layout_paragraph(out, 0, "%s", view->verdict.outside);
    subject_text_notes(&view->verdict_notes, out);
}

static void print_sites(const struct leaks_view *view, FILE *out)
{
    findings_text_print(&view->verdict.findings, SIZE_MAX, out);
    if (view->shown > 0)
        print_table(view, out);
    ranking_text_more(view->shown, view->verdict.leaks.count, out);
    print_remarks(view, out);
    subject_text_notes(&view->notes, out);
    if (view->holders.holders) {
        fputc('\n', out);
        holders_text_print(&view->holders, CHAINS, out);
    }
}

void leaks_text_print(const struct leaks_view *view, FILE *out)
{
    const struct verdict *verdict = &view->verdict;
    subject_text_heading(&view->subject, out);
    layout_paragraph(out, 0, "%s", verdict->sentence);
    if (view->has_table) {
        print_sites(view, out);
        return;
    }
    findings_text_print(&verdict->findings, room_for_findings(view, FINDINGS_TEXT_SCREEN), out);
    if (verdict->outside || view->verdict_notes.count + view->notes.count > 0)
        fputc('\n', out);
    print_remarks(view, out);
    subject_text_notes(&view->notes, out);
}

void leaks_text_append(const struct leaks_view *view, bool asked, FILE *out)
{
    const struct verdict *verdict = &view->verdict;
    if (!asked && (verdict->leaks.answer == LEAKS_TOO_SHORT || verdict->leaks.answer == LEAKS_NO_SAMPLES))
        return;
    fputc('\n', out);
    layout_paragraph(out, 0, "%s", verdict->sentence);
    if (verdict->findings.growing > 0) {
        findings_text_print(&verdict->findings, APPENDED_LINES, out);
        fputc('\n', out);
    }
    print_remarks(view, out);
}
