#include "tools/text/diagnose_text.h"

#include "tools/cli/layout.h"
#include "tools/cli/units.h"
#include "tools/text/findings_text.h"
#include "tools/text/path_text.h"
#include "tools/text/subject_text.h"

#include <stdlib.h>
#include <string.h>

#define COLUMNS "%10s %4s  "

enum {
    PATH_COLUMN = 17,
    HEADING_LINES = 2,
    CENSUS_LINES = 15, /* the largest holders and the largest change, with long paths */
};

static void print_holders(const struct diagnose_view *view, FILE *out)
{
    const struct census *census = view->census.census;
    double total = (double)census->totals.bytes;
    double age_ms = (double)(view->leaks.profile->facts.time_ms - census->time_ms);
    struct words age = {""};
    if (age_ms > LEAKS_KEPT_MS + (double)census->totals.walk_us / 1000 || view->watch->end == DIAGNOSE_JVM_ENDED)
        age = units_words(" %s before the end", units_duration(age_ms).text);
    fputc('\n', out);
    layout_paragraph(out, 0, "The largest holders of the %s that %s reachable%s:", units_size(total).text,
                     *age.text ? "were" : "are", age.text);
    for (size_t i = 0; i < view->census.strong.count; i++) {
        const struct wire_census_row *row = view->census.strong.items[i];
        fprintf(out, COLUMNS, units_size((double)row->bytes).text, units_share((double)row->bytes, total).text);
        path_text_take(census_path_of_row(census, row, HOLDERS_BRIEF), false, PATH_COLUMN, out);
    }
}

static void print_change(const struct census_diff_view *view, FILE *out)
{
    const struct census_diff *diff = &view->diff;
    struct census_sum change = census_diff_change(diff->rows);
    bool direct = llabs(change.direct_bytes) > llabs(change.bytes);
    double span_ms = (double)(diff->censuses[CENSUS_AFTER]->time_ms - diff->censuses[CENSUS_BEFORE]->time_ms);
    layout_paragraph(out, 0, "The largest change in %s%s:", units_duration(span_ms).text,
                     direct ? ", which is of direct memory" : "");
    fprintf(out, COLUMNS, units_change((double)(direct ? change.direct_bytes : change.bytes), 0, true).text, "");
    path_text_take(census_diff_path(diff, diff->rows, HOLDERS_BRIEF), false, PATH_COLUMN, out);
}

static size_t lines_left(const struct diagnose_view *view, bool with_census)
{
    const struct verdict *verdict = &view->leaks.verdict;
    size_t used = HEADING_LINES + findings_text_lines(view->leaks.subject.alarm, 0) +
                  findings_text_lines(verdict->sentence, 0) + findings_text_lines(verdict->outside, 0) +
                  (with_census ? CENSUS_LINES : 0);
    for (size_t i = 0; i < view->notes.count; i++)
        used += findings_text_lines(view->notes.items[i].text, strlen("Note: "));
    return used < FINDINGS_TEXT_SCREEN ? FINDINGS_TEXT_SCREEN - used : 0;
}

void diagnose_text_print(const struct diagnose_view *view, FILE *out)
{
    const struct verdict *verdict = &view->leaks.verdict;
    const struct findings *findings = &verdict->leaks.findings;
    bool with_census = view->census.census &&
                       !(findings->confirmed > 0 && (findings->items->holder || findings->items->kind != FINDING_HEAP));
    subject_text_heading(&view->leaks.subject, out);
    layout_paragraph(out, 0, "%s", verdict->sentence);
    findings_text_print(&verdict->findings, lines_left(view, with_census), out);
    if (with_census)
        print_holders(view, out);
    if (with_census && view->change.shown > 0)
        print_change(&view->change, out);
    if (verdict->outside || view->notes.count > 0)
        fputc('\n', out);
    if (verdict->outside)
        layout_paragraph(out, 0, "%s", verdict->outside);
    subject_text_notes(&view->notes, out);
}
