#include "tools/text/census_text.h"

#include "tools/cli/layout.h"
#include "tools/cli/table.h"
#include "tools/cli/units.h"
#include "tools/text/path_text.h"
#include "tools/text/subject_text.h"
#include "tools/view/census_remarks.h"

#include <stdlib.h>

enum {
    BYTES_WIDTH = 8,
    SHARE_WIDTH = 4,
    PATH_COLUMN = BYTES_WIDTH + 1 + SHARE_WIDTH + 2,
    SCREEN_LOADER_CLASSES = 3,
    SCREEN_KEEPERS = 2,
};

static bool is_screen(const struct census_view *view)
{
    return view->options.most_rows == CENSUS_VIEW_SCREEN;
}

static void print_size(const struct census_view *view, uint64_t bytes, FILE *out)
{
    fprintf(out, "%*s %*s  ", BYTES_WIDTH, units_size((double)bytes).text, SHARE_WIDTH,
            units_share((double)bytes, (double)view->census->totals.bytes).text);
}

static void print_row(const struct census_view *view, const struct wire_census_row *row, FILE *out)
{
    bool whole = view->options.whole_paths, thorough = !is_screen(view) || census_view_is_heavy(view, row);
    print_size(view, row->bytes, out);
    path_text_take(census_path_of_row(view->census, row, HOLDERS_BRIEF), whole, PATH_COLUMN, out);
    path_text_take_remarks(census_remarks_on(view->census, row, thorough, path_text_form(whole, PATH_COLUMN, out)),
                           PATH_COLUMN, out);
}

static void print_rows(const struct census_view *view, const struct census_view_rows *rows, FILE *out)
{
    for (size_t i = 0; i < rows->count; i++)
        print_row(view, rows->items[i], out);
    if (rows->other_bytes == 0)
        return;
    print_size(view, rows->other_bytes, out);
    if (rows->hidden > 0)
        fprintf(out, "in lighter holders; -n shows %zu more\n", rows->hidden);
    else
        fputs("in lighter holders\n", out);
}

static void print_holders(const struct census_view *view, FILE *out)
{
    fprintf(out, "\n%*s %*s  HOLDER\n", BYTES_WIDTH, "BYTES", SHARE_WIDTH, "%");
    print_rows(view, &view->strong, out);
    if (view->soft.bytes == 0)
        return;
    if (view->soft.count == 0) {
        print_size(view, view->soft.bytes, out);
        fputs("held only by soft references\n", out);
        return;
    }
    fputc('\n', out);
    layout_paragraph(out, 0, "Held only by soft references, which the JVM clears before it runs out:");
    print_rows(view, &view->soft, out);
}

static void print_classes(const struct census_view *view, FILE *out)
{
    static const struct table_column columns[] = {
        {"BYTES", TABLE_NUMBER}, {"SHARE", TABLE_EXTRA}, {"OBJECTS", TABLE_NUMBER}, {"CLASS", TABLE_NAME}, {0}};
    const struct census *census = view->census;
    double total = (double)census->totals.bytes, other = (double)view->other_class_bytes;
    struct table *table = table_new(columns);
    for (const struct census_class *class = census->classes + 1; class <= census->classes + view->classes_shown;
         class ++)
        table_add_row(table, (const char *[]){units_size((double)class->bytes).text,
                                              units_share((double)class->bytes, total).text,
                                              units_whole(class->objects).text, census_text(census, class->name)});
    if (other > 0)
        table_add_row(table, (const char *[]){units_size(other).text, units_share(other, total).text, "",
                                              view->classes_shown + 1 < census->class_count
                                                  ? "(lighter classes; -n shows more)"
                                                  : "(lighter classes)"});
    fputc('\n', out);
    table_finish(table, out, layout_width(out));
}

static void print_loader_class(const struct census_view *view, const struct census_loader_class *class, FILE *out)
{
    char *name = link_words_bare(class->name, 1);
    layout_paragraph(out, 2, "Class loaders: %s %s, with %s classes", units_whole(class->count).text, name,
                     units_whole(class->classes).text);
    free(name);
    uint64_t left = class->count;
    size_t most = is_screen(view) ? SCREEN_KEEPERS : view->options.most_rows;
    bool shown[WIRE_CENSUS_LOADERS_MAX] = {0};
    for (size_t i = 0; i < class->keeper_count && most > 0; i++) {
        const struct wire_census_loaders *keeper = &class->keepers[i];
        uint64_t count = 0;
        for (size_t j = i; j < class->keeper_count; j++) {
            if (!shown[j] && census_loaders_are_kept_alike(view->census, keeper, &class->keepers[j])) {
                count += class->keepers[j].count;
                shown[j] = true;
            }
        }
        if (count == 0)
            continue;
        fprintf(out, "%*s kept by ", PATH_COLUMN - 9, units_whole(count).text);
        path_text_take_in_order(census_path_of_node(view->census, (uint32_t)keeper->node, HOLDERS_BRIEF),
                                view->options.whole_paths, PATH_COLUMN, out);
        if (count > keeper->count)
            fprintf(out, "%*s%s of them in other threads\n", PATH_COLUMN, "", units_whole(count - keeper->count).text);
        left -= count;
        most--;
    }
    if (left > 0)
        fprintf(out, "%*s kept in other ways; -n shows more\n", PATH_COLUMN - 9, units_whole(left).text);
}

static void print_loaders(const struct census_view *view, FILE *out)
{
    size_t shown = 0;
    for (size_t i = 0; i < view->loaders.count; i++) {
        const struct census_loader_class *class = &view->loaders.items[i];
        if (is_screen(view) ? !census_view_is_notable(class) || shown == SCREEN_LOADER_CLASSES : class->count < 2)
            continue;
        if (shown++ == 0)
            fputc('\n', out);
        print_loader_class(view, class, out);
    }
}

void census_text_print(const struct census_view *view, FILE *out)
{
    subject_text_heading(&view->subject, out);
    layout_paragraph(out, 2, "%s", view->sentence);
    if (view->options.by_class) {
        print_classes(view, out);
    } else {
        print_holders(view, out);
        print_loaders(view, out);
    }
    if (view->notes.count > 0)
        fputc('\n', out);
    subject_text_notes(&view->notes, out);
}
