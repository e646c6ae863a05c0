#include "tools/json/report_json.h"

#include "tools/json/emit.h"
#include "tools/json/leaks_json.h"
#include "tools/json/subject_json.h"

static json_t *parts_json(const struct fleet *fleet, const struct fleet_verdict *judged)
{
    json_t *parts = json_array();
    for (size_t i = 0; i < fleet->count; i++) {
        json_t *part = subject_json_part(&fleet->parts[i]);
        json_t *verdict = leaks_json_verdict(&judged->parts[i].verdict, judged->parts[i].sentence);
        json_object_set_new(verdict, "settled", json_boolean(judged->parts[i].verdict.settled));
        json_object_set_new(part, "verdict", verdict);
        json_array_append_new(parts, part);
    }
    return parts;
}

json_t *report_json(const struct report_view *view, const char *file)
{
    json_t *json = summary_brief_json(view->subject.summary);
    json_object_set_new(json, "sentence", json_string(view->sentence));
    json_object_set_new(json, "file", emit_text(file));
    if (view->kind == REPORT_VIEW_FLEET)
        json_object_set_new(json, "parts", parts_json(view->subject.fleet, view->fleet_verdict));
    return json;
}
