#include "tools/json/garbage_json.h"

#include "tools/json/emit.h"
#include "tools/json/ranking_json.h"
#include "tools/json/subject_json.h"

json_t *garbage_json(const struct garbage_view *view)
{
    static const struct column *const columns[] = {&column_deaths, &column_garbage, &column_lifetime,
                                                   &column_last_death, NULL};
    const struct ranking *ranking = &view->ranking;
    json_t *totals = json_object(), *rows = json_array();
    emit_estimate(totals, "collected", &ranking->profile->collected, &ranking->profile->collected);
    ranking_json_rows(rows, columns, ranking, (struct group_rows){ranking->rows.items, ranking->shown});
    return subject_json(&view->subject, json_pack("{s:o, s:s, s:o*, s:o}", "totals", totals, "store",
                                                  ranking->grouping.order == GROUP_RECENT ? "recent" : "frequent",
                                                  "filter", ranking_json_filter(columns, ranking), "rows", rows));
}
