#include "tools/view/top_threads.h"

#include "tools/view/column.h"

#include <string.h>

/* The rows of one thread, from its first. */
static struct group_rows rows_from(const struct view *view, size_t first)
{
    struct group_rows rows = {view->rows.items + first, 1};
    while (first + rows.count < view->rows.count && rows.items[rows.count].name == rows.items->name)
        rows.count++;
    return rows;
}

static void print_thread(const struct view *view, struct group_rows rows, FILE *out)
{
    const struct group_row *sum = &view->named.sums[rows.items->name];
    bool watched = view->grouping.interval;
    struct words allocated = watched ? top_rows_rate(view, sum) : view_estimate(&sum->allocated, &sum->allocated);
    const char *name = intern_key(&view->named.names, sum->name), *verb = watched ? "allocating" : "allocated";
    fputc('\n', out);
    if (!jvm_info_has_live(&view->profile->facts) || strcmp(name, THREADS_REST) == 0)
        layout_paragraph(out, 2, "Thread %s: %s %s", name, verb, allocated.text);
    else
        layout_paragraph(out, 2, "Thread %s: live %s, %s %s", name, view_estimate(&sum->live, &sum->basis).text, verb,
                         allocated.text);
    struct table_column columns[TABLE_COLUMNS_MAX];
    top_rows_columns(view, columns);
    size_t shown = rows.count < view->shown ? rows.count : view->shown;
    if (shown > 0)
        view_print_rows(view, (struct group_rows){rows.items, shown}, out, columns, top_rows_fill);
    view_print_more(shown, rows.count, out);
}

static void print_rest_note(const struct view *view, FILE *out)
{
    uint32_t rest = 0;
    if (!intern_find(&view->named.names, THREADS_REST, strlen(THREADS_REST), &rest) ||
        view->named.sums[rest].allocated.samples == 0)
        return;
    if (view->profile->threads.keys.count == 0)
        VIEW_NOTE(out,
                  "there are no allocation totals by thread %s, so they are under " THREADS_REST
                  ". Live and young bytes have their threads.",
                  view->profile->facts.peak ? "for a peak" : "from an older heapsample");
    else
        VIEW_NOTE(out,
                  "%s of the allocated bytes are under " THREADS_REST ", for want of room or from an older "
                  "daemon, so a thread may have allocated more than is shown. Live and young bytes have their threads.",
                  units_share(view->named.sums[rest].allocated.bytes, view->matched.allocated.bytes).text);
}

void top_threads_print(const struct view *view, size_t most_threads, FILE *out)
{
    size_t threads = 0;
    for (size_t first = 0; first < view->rows.count; threads++) {
        struct group_rows rows = rows_from(view, first);
        if (threads < most_threads)
            print_thread(view, rows, out);
        first += rows.count;
    }
    if (threads > 0)
        fputc('\n', out);
    if (threads > most_threads)
        layout_paragraph(out, 0, "%zu of %zu threads; with -n, all are shown.", most_threads, threads);
    print_rest_note(view, out);
}

void top_threads_prepare_json(struct view *view)
{
    json_t *threads = json_array();
    size_t kept = 0;
    for (size_t first = 0; first < view->rows.count;) {
        struct group_rows rows = rows_from(view, first);
        json_t *thread = json_object();
        top_rows_keys(thread, view, &view->named.sums[rows.items->name]);
        json_array_append_new(threads, thread);
        for (size_t i = 0; i < rows.count && i < view->shown; i++)
            view->rows.items[kept++] = rows.items[i];
        first += rows.count;
    }
    view->rows.count = view->shown = kept;
    json_object_set_new(view->summary, "threads", threads);
}
