#include "tools/view/ranking.h"

#include "profile/model/site.h"
#include "profile/query/summary.h"
#include "profile/util/memory.h"
#include "profile/util/text.h"
#include "tools/client/client.h"
#include "tools/notes/alarm.h"
#include "tools/view/fleet.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    KEY_SIZE = 64,
    STACK_LINES = 32,
};

size_t view_rows_shown(const struct options *options, size_t count, size_t usual_rows)
{
    size_t most = options->text[OPTION_JSON] ? SIZE_MAX : usual_rows;
    if (options->text[OPTION_ROWS])
        most = options->number[OPTION_ROWS];
    return count < most ? count : most;
}

static struct group_row sum_of(const struct profile *profile, struct group_options grouping, const char *filter)
{
    grouping.by = GROUP_BY_CLASS;
    grouping.filter = filter;
    struct group_rows rows = group_profile(profile, grouping);
    struct group_row sum = group_sum(profile, rows);
    free(rows.items);
    return sum;
}

struct view view_open(const struct profile *profile, const struct options *options, enum group_order order,
                      size_t usual_rows)
{
    return view_open_grouped(profile, options, options_grouping(options, order), usual_rows);
}

struct view view_open_grouped(const struct profile *profile, const struct options *options,
                              struct group_options grouping, size_t usual_rows)
{
    struct view view = {.profile = profile, .grouping = grouping};
    if (grouping.by == GROUP_BY_METHOD)
        view.rows = group_methods(profile, grouping, &view.named);
    else if (grouping.by == GROUP_BY_THREAD)
        view.rows = group_threads(profile, grouping, &view.named);
    else
        view.rows = group_profile(profile, grouping);
    view.whole = sum_of(profile, grouping, NULL);
    view.matched = grouping.filter ? sum_of(profile, grouping, grouping.filter) : view.whole;
    view.summary = view_summary_json(profile);
    view.shown = view_rows_shown(options, view.rows.count, usual_rows);
    return view;
}

void view_close(struct view *view)
{
    free(view->rows.items);
    group_named_clear(&view->named);
    json_decref(view->summary);
}

static void dump(const json_t *json, FILE *out, size_t layout)
{
    char *text = json_dumps(json, layout | JSON_REAL_PRECISION(6));
    if (!text)
        memory_exhausted();
    fprintf(out, "%s\n", text);
    free(text);
}

json_t *view_summary_json(const struct profile *profile)
{
    struct summary *summary = summary_of(profile);
    json_t *json = summary_json(summary);
    summary_free(summary);
    return json;
}

void view_dump(const json_t *json, FILE *out)
{
    dump(json, out, JSON_INDENT(2));
}

json_t *view_path(const char *path)
{
    char text[PATH_MAX];
    text_clean(text, sizeof text, path, strlen(path));
    return json_string(text);
}

/* Writes the row's site, and returns its class. */
static const char *name_row(const struct view *view, const struct group_row *row, char site[SITE_TEXT_SIZE])
{
    const char *class_name = profile_site(view->profile, row->origin, view->grouping.app, site);
    if (view->grouping.by == GROUP_BY_METHOD)
        snprintf(site, SITE_TEXT_SIZE, "%s", (const char *)intern_key(&view->named.names, row->name));
    return class_name;
}

void view_print_json(const struct view *view, FILE *out, view_keys *add_keys)
{
    json_t *rows = json_array();
    char text[SITE_TEXT_SIZE];
    for (const struct group_row *row = view->rows.items; row < view->rows.items + view->shown; row++) {
        const char *class_name = name_row(view, row, text);
        json_t *object = json_pack("{s:s, s:s}", "site", text, "class", class_name);
        add_keys(object, view, row);
        view_set_stack(object, view->profile, row->origin);
        json_array_append_new(rows, object);
    }
    if (view->grouping.filter) {
        json_t *filter = json_pack("{s:o}", "text", view_path(view->grouping.filter));
        add_keys(filter, view, &view->matched);
        json_object_set_new(view->summary, "filter", filter);
    }
    json_object_set_new(view->summary, "rows", rows);
    dump(view->summary, out, view->grouping.interval ? JSON_COMPACT : JSON_INDENT(2));
}

static const char *key_of(char key[KEY_SIZE], const char *name, const char *suffix)
{
    snprintf(key, KEY_SIZE, "%s_%s", name, suffix);
    return key;
}

void view_set_stack(json_t *object, const struct profile *profile, uint32_t origin)
{
    uint32_t stack = profile->origins[origin].stack;
    struct symtab_stack frames = symtab_stack(&profile->symtab, stack);
    json_t *texts = json_array();
    char text[SITE_TEXT_SIZE];
    for (uint32_t i = 0; i < frames.depth; i++) {
        site_frame_text(&profile->symtab, frames.frames[i], text);
        json_array_append_new(texts, json_string(text));
    }
    json_object_set_new(object, "stack", texts);
    json_object_set_new(object, "stack_truncated", json_boolean(symtab_stack(&profile->symtab, stack).truncated));
}

json_t *view_whole(double value)
{
    return json_integer(estimate_round(value) - estimate_round(-value));
}

void view_set_estimate(json_t *object, const char *name, const struct estimate *sum, const struct estimate *allocated)
{
    char key[KEY_SIZE];
    json_object_set_new(object, key_of(key, name, "bytes"), json_integer(estimate_round(sum->bytes)));
    json_object_set_new(object, key_of(key, name, "bytes_error"),
                        json_integer(estimate_round(estimate_error(sum, allocated))));
    json_object_set_new(object, key_of(key, name, "objects"), json_integer(estimate_round(sum->objects)));
}

struct words view_estimate(const struct estimate *sum, const struct estimate *allocated)
{
    return units_estimate(sum->bytes, estimate_error(sum, allocated), sum->samples);
}

struct words view_total(const json_t *totals, const char *name, const char *samples_key)
{
    char key[KEY_SIZE];
    double bytes = (double)client_number(totals, key_of(key, name, "bytes"));
    double error = (double)client_number(totals, key_of(key, name, "bytes_error"));
    return units_estimate(bytes, error, (uint64_t)client_number(totals, samples_key));
}

void view_add_stack(struct table *table, const struct profile *profile, uint32_t origin)
{
    struct symtab_stack stack = symtab_stack(&profile->symtab, profile->origins[origin].stack);
    char text[SITE_TEXT_SIZE];
    uint32_t at = 0;
    for (int line = 0; line < STACK_LINES && at < stack.depth; line++) {
        uint32_t first = at;
        while (at < stack.depth && stack.frames[at] == stack.frames[first])
            at++;
        site_frame_text(&profile->symtab, stack.frames[first], text);
        char *frame = at - first > 1 ? memory_format("%s (%u times)", text, at - first) : memory_format("%s", text);
        table_add_detail(table, frame);
        free(frame);
    }
    if (at < stack.depth) {
        snprintf(text, sizeof text, "(%u more; --json has them all)", stack.depth - at);
        table_add_detail(table, text);
    }
    if (stack.truncated)
        table_add_detail(table, VIEW_CUT);
}

void view_print_rows(const struct view *view, struct group_rows rows, FILE *out, const struct table_column *columns,
                     view_fill *fill)
{
    bool methods = view->grouping.by == GROUP_BY_METHOD;
    struct table_column all[TABLE_COLUMNS_MAX + 1] = {0};
    struct words numbers[TABLE_COLUMNS_MAX];
    char site[SITE_TEXT_SIZE];
    const char *cells[TABLE_COLUMNS_MAX] = {0};
    size_t count = 0;
    for (; columns[count].title; count++) {
        all[count] = columns[count];
        cells[count] = numbers[count].text;
    }
    all[count] = (struct table_column){methods ? "METHOD" : "SITE",
                                       view->grouping.by == GROUP_BY_CLASS ? TABLE_HIDDEN : TABLE_NAME};
    all[count + 1] = (struct table_column){"CLASS", methods ? TABLE_HIDDEN : TABLE_NAME};
    cells[count] = site;
    struct table *table = table_new(all);
    for (size_t i = 0; i < rows.count; i++) {
        const struct group_row *row = &rows.items[i];
        fill(numbers, view, row);
        cells[count + 1] = name_row(view, row, site);
        if (view->grouping.by == GROUP_BY_STACK && i > 0)
            table_add_detail(table, "");
        table_add_row(table, cells);
        if (view->grouping.by == GROUP_BY_STACK)
            view_add_stack(table, view->profile, row->origin);
    }
    table_finish(table, out, layout_width(out));
}

void view_print_more(size_t shown, size_t count, FILE *out)
{
    if (shown < count)
        layout_paragraph(out, 0, "%zu of %zu rows; -n shows more.", shown, count);
}

void view_print_table(const struct view *view, FILE *out, const struct table_column *columns, view_fill *fill)
{
    if (view->shown == 0)
        return;
    fputc('\n', out);
    view_print_rows(view, (struct group_rows){view->rows.items, view->shown}, out, columns, fill);
    fputc('\n', out);
    view_print_more(view->shown, view->rows.count, out);
}

struct words view_share(const struct view *view, const struct group_row *row)
{
    enum group_order order = view->grouping.order == GROUP_HELD ? GROUP_LIVE : view->grouping.order;
    return units_share(group_measure(row, order).bytes, group_measure(&view->whole, order).bytes);
}

void view_print_filter(const struct view *view, FILE *out)
{
    static const char *const measures[] = {
        [GROUP_LIVE] = "live bytes",
        [GROUP_ALLOCATED] = "allocated bytes",
        [GROUP_HELD] = "live and young bytes",
        [GROUP_LATELY] = "bytes allocated in this interval",
        [GROUP_RECENT] = "garbage",
        [GROUP_FREQUENT] = "garbage",
    };
    const char *filter = view->grouping.filter;
    if (!filter)
        return;
    enum group_order order = view->grouping.order;
    struct estimate part = group_measure(&view->matched, order);
    if (view->rows.count == 0)
        layout_paragraph(out, 2, "Nothing matches '%s' in a frame or a class; case matters.", filter);
    else if (part.samples == 0)
        layout_paragraph(out, 2, "'%s' matches none of the %s.", filter, measures[order]);
    else
        layout_paragraph(out, 2, "'%s' matches %s, %s of the %s.", filter,
                         view_estimate(&part, &view->matched.basis).text,
                         units_share(part.bytes, group_measure(&view->whole, order).bytes).text, measures[order]);
}

void view_print_heading(const json_t *summary, FILE *out)
{
    if (json_object_get(summary, "parts")) {
        parts_print_heading(summary, out);
        alarm_print(summary, out);
        return;
    }
    const json_t *jvm = json_object_get(summary, "jvm"), *totals = json_object_get(summary, "totals");
    char *rest = memory_format("(pid %" PRId64 ", Java %s, %s): heap %s used of %s", client_number(jvm, "pid"),
                               client_text(jvm, "java_version"), client_text(jvm, "state"),
                               units_size((double)client_number(totals, "heap_used_bytes")).text,
                               units_size((double)client_number(totals, "heap_max_bytes")).text);
    const char *whole = client_text(jvm, "name");
    size_t width = layout_width(out);
    bool crowded = layout_measure(whole) + 1 + layout_measure(rest) > width;
    char *name = layout_name(whole, crowded ? LAYOUT_BARE : LAYOUT_WHOLE, width);
    layout_paragraph(out, 2, "%s %s", name, rest);
    free(name);
    free(rest);
    alarm_print(summary, out);
}
