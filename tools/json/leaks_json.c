#include "tools/json/leaks_json.h"

#include "profile/holders/holders_path.h"
#include "tools/json/emit.h"
#include "tools/json/findings_json.h"
#include "tools/json/subject_json.h"
#include "tools/view/words/finding_words.h"

#include <stdlib.h>

static json_t *with_rate(json_t *object, struct leaks_rate rate)
{
    json_object_set_new(object, "bytes_per_hour", emit_number(rate.bytes_per_hour));
    json_object_set_new(object, "bytes_per_hour_error", emit_number(rate.error));
    return object;
}

static json_t *outside_json(const struct verdict *verdict)
{
    const struct finding_views *findings = &verdict->findings;
    size_t first = 0;
    while (first < findings->confirmed && findings->items[first].facts.kind == FINDING_HEAP)
        first++;
    if (first == findings->confirmed)
        return NULL;
    char *advice = finding_words_sentence(&findings->items[first]);
    json_t *json = with_rate(json_pack("{s:s}", "advice", advice), verdict->leaks.off_heap);
    free(advice);
    return json;
}

json_t *leaks_json_verdict(const struct verdict *verdict, const char *sentence)
{
    const struct leaks *leaks = &verdict->leaks;
    json_t *outside = outside_json(verdict);
    json_t *json = json_pack("{s:s, s:s, s:{s:I, s:I}, s:o, s:o?, s:o?, s:s?}", "sentence", sentence, "answer",
                             verdict->answer, "window", "from_ms", (json_int_t)leaks->from_ms, "to_ms",
                             (json_int_t)leaks->to_ms, "growth", with_rate(json_object(), leaks->growth), "full_in_ms",
                             leaks->full_in_ms < 0 ? NULL : emit_number(leaks->full_in_ms), "outside_heap", outside,
                             "pressure", pressure_name(leaks->pressure.state));
    findings_json_set(json, &verdict->findings);
    return json;
}

static json_t *row_json(const struct leaks_view *view, const struct leaks_row *row)
{
    char site[SITE_TEXT_SIZE];
    const char *class_name = profile_site(view->profile, row->sums.origin, view->app, site);
    json_t *json =
        json_pack("{s:s, s:s, s:s}", "site", site, "class", class_name, "verdict", leaks_verdict_name(row->verdict));
    with_rate(json, row->rate);
    json_object_set_new(json, "since_ms", json_integer(row->since_ms));
    json_object_set_new(json, "samples", json_integer((json_int_t)group_samples(&row->sums)));
    emit_estimate(json, "live", &row->sums.live, &row->sums.basis);
    json_object_set_new(json, "unconfirmed_bytes", emit_number(row->unconfirmed_bytes));
    emit_estimate(json, "alloc", &row->sums.allocated, &row->sums.allocated);
    json_t *curve = json_array();
    for (size_t i = 0; i < LEAKS_CURVE_POINTS; i++)
        json_array_append_new(curve, emit_number(row->curve[i]));
    json_object_set_new(json, "curve", curve);
    emit_stack(json, view->profile, row->sums.origin);
    return json;
}

json_t *leaks_json(const struct leaks_view *view)
{
    char *sentence = subject_alarm_first(&view->subject, view->verdict.sentence);
    json_t *own = leaks_json_verdict(&view->verdict, sentence), *rows = json_array();
    free(sentence);
    for (size_t i = 0; i < view->shown; i++)
        json_array_append_new(rows, row_json(view, &view->verdict.leaks.rows[i]));
    json_object_set_new(own, "rows", rows);
    const struct holders *holders = view->holders.holders;
    json_object_set_new(own, "holders", holders ? holders_json(holders, SIZE_MAX) : json_null());
    return subject_json(&view->subject, own);
}
