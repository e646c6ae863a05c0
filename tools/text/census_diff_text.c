#include "tools/text/census_diff_text.h"

#include "tools/cli/layout.h"
#include "tools/cli/units.h"
#include "tools/text/path_text.h"
#include "tools/text/subject_text.h"

#define COLUMNS "%9s %8s  "

enum {
    PATH_COLUMN = 20
};

static void print_row(const struct census_diff_view *view, const struct census_diff_row *row, bool whole, FILE *out)
{
    fprintf(out, COLUMNS, units_change((double)census_diff_change(row).bytes, 0, true).text,
            units_size((double)row->sums[CENSUS_AFTER].bytes).text);
    path_text_take(census_diff_path(&view->diff, row, HOLDERS_BRIEF), whole, PATH_COLUMN, out);
    path_text_take_remarks(census_diff_view_remarks(view, row, path_text_form(whole, PATH_COLUMN, out)), PATH_COLUMN,
                           out);
}

void census_diff_text_print(const struct census_diff_view *view, bool whole_paths, const char *how_to_see_more,
                            FILE *out)
{
    size_t hidden = view->diff.count - view->shown;
    layout_paragraph(out, 2, "%s", view->sentence);
    if (view->shown > 0) {
        fprintf(out, "\n" COLUMNS "HOLDER\n", "CHANGE", "TO");
        for (size_t i = 0; i < view->shown; i++)
            print_row(view, &view->diff.rows[i], whole_paths, out);
        if (view->other.bytes != 0 || hidden > 0) {
            fprintf(out, COLUMNS "in other holders", units_change((double)view->other.bytes, 0, true).text, "");
            if (hidden > 0)
                fprintf(out, "; %s shows %zu more", how_to_see_more, hidden);
            fputc('\n', out);
        }
        if (view->notes.count > 0)
            fputc('\n', out);
    } else if (hidden > 0) {
        layout_paragraph(out, 0, "%s shows %zu holders that changed.", how_to_see_more, hidden);
    }
    subject_text_notes(&view->notes, out);
}
