#include "tools/json/subject_json.h"

json_t *subject_json_part(const struct fleet_part *part)
{
    json_t *json = summary_json(part->summary);
    json_object_set_new(json, "target", json_string(part->target));
    return json;
}

json_t *subject_json(const struct subject *subject, json_t *own)
{
    json_t *json = summary_json(subject->summary);
    if (subject->fleet) {
        json_t *parts = json_array();
        for (size_t i = 0; i < subject->fleet->count; i++)
            json_array_append_new(parts, subject_json_part(&subject->fleet->parts[i]));
        json_object_set_new(json, "parts", parts);
    }
    json_object_update_recursive(json, own);
    json_decref(own);
    return json;
}
