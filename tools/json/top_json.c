#include "tools/json/top_json.h"

#include "tools/json/emit.h"
#include "tools/json/ranking_json.h"
#include "tools/json/subject_json.h"

/* Appends their rows to `rows`. */
static json_t *threads_json(const struct top_view *view, const struct column *const *columns, json_t *rows)
{
    json_t *threads = json_array();
    for (const struct top_view_thread *thread = view->threads; thread < view->threads + view->threads_shown; thread++) {
        json_t *object = json_pack("{s:s}", "thread", ranking_name(&view->ranking, thread->sum));
        ranking_json_figures(object, "", columns, &view->ranking, thread->sum);
        json_array_append_new(threads, object);
        ranking_json_rows(rows, columns, &view->ranking, (struct group_rows){thread->rows.items, thread->shown});
    }
    return threads;
}

json_t *top_json(const struct top_view *view, const char *file)
{
    const struct ranking *ranking = &view->ranking;
    const char *kind = ranking->profile->facts.kind;
    const struct interval *interval = ranking->grouping.interval;
    const struct column *rate = interval ? &column_rate : NULL;
    const struct column *const columns[] = {&column_samples, &column_live,   &column_young, &column_allocated,
                                            &column_age,     &column_oldest, rate,          NULL};
    json_t *totals = json_object(), *rows = json_array(), *threads = NULL;
    ranking_json_figures(totals, "", (const struct column *const[]){rate, NULL}, ranking, &ranking->whole);
    if (ranking->grouping.by == GROUP_BY_THREAD)
        threads = threads_json(view, columns, rows);
    else
        ranking_json_rows(rows, columns, ranking, (struct group_rows){ranking->rows.items, ranking->shown});
    return subject_json(&view->subject,
                        json_pack("{s:o, s:s, s:s, s:o*, s:o*, s:o*, s:o*, s:o}", "totals", totals, "kind",
                                  *kind ? kind : "heap", "sort", ranking_is_by_live(ranking) ? "live" : "alloc", "file",
                                  file ? emit_text(file) : NULL, "interval_ms",
                                  interval ? json_integer(interval->ms) : NULL, "threads", threads, "filter",
                                  ranking_json_filter(columns, ranking), "rows", rows));
}
