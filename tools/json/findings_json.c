#include "tools/json/findings_json.h"

#include "tools/json/emit.h"
#include "tools/view/words/finding_words.h"

#include <stdlib.h>

static json_t *list_or_null(const struct string_list *list)
{
    return list->count > 0 ? string_list_json(list) : json_null();
}

static json_t *number_or_null(double value)
{
    return value > 0 ? emit_number(value) : json_null();
}

static void add_details(json_t *json, const struct finding_view *finding)
{
    static const char *const shapes[] = {
        [FINDING_PILE] = "pile", [FINDING_BACKLOG] = "backlog", [FINDING_ARRAY] = "array"};
    const struct finding *facts = &finding->facts;
    const struct census_path *holder = &finding->full_holder;
    json_object_update_new(json, json_pack("{s:s, s:s?, s:o, s:s?, s:s?, s:o, s:b}", "shape", shapes[facts->shape],
                                           "file", finding->file, "line", number_or_null(finding->line), "class",
                                           finding->class_name, "caller", finding_view_caller(finding), "inner_frames",
                                           finding->site ? string_list_json(&finding->inner) : json_null(),
                                           "stack_truncated", finding->truncated));
    json_object_update_new(json, json_pack("{s:s?, s:s?, s:o, s:b, s:I, s:o}", "holder_field",
                                           holder->links.count > 0 ? holder->links.items[holder->holder] : NULL, "root",
                                           holder->root, "bytes_error", emit_number(facts->bytes_error), "exact",
                                           facts->exact, "since_ms", (json_int_t)facts->since_ms, "stopped_ms",
                                           number_or_null((double)facts->stopped_ms)));
    json_object_set_new(json, "next_copy_bytes", number_or_null(finding->next_copy_bytes));
    json_object_set_new(json, "failing_copy_bytes", number_or_null(finding->failing_copy_bytes));
    if (finding->jvms > 0)
        json_object_set_new(json, "jvms", emit_count(finding->jvms));
}

static void add_outside(json_t *json, const struct finding *facts)
{
    static const char *const limits[] = {[FINDING_HEAP_LIMIT] = "heap",
                                         [FINDING_DIRECT_LIMIT] = "direct",
                                         [FINDING_METASPACE_LIMIT] = "metaspace",
                                         [FINDING_CONTAINER_LIMIT] = "container"};
    json_object_update_new(
        json, json_pack("{s:s, s:o, s:o, s:o, s:b, s:s?, s:o, s:o}", "part", memory_parts_key(facts->part), "count",
                        number_or_null(facts->count), "count_per_hour_error", number_or_null(facts->count_error),
                        "heap_bytes_per_hour", number_or_null(facts->heap_bytes_per_hour), "line_is_uncertain",
                        facts->pooled, "limit", limits[facts->limit], "limit_bytes", number_or_null(facts->limit_bytes),
                        "full_in_ms", facts->limit ? emit_number(facts->full_in_ms) : json_null()));
}

json_t *findings_json_one(const struct finding_view *finding)
{
    const struct finding *facts = &finding->facts;
    char *sentence = finding_words_sentence(finding);
    json_t *json = json_pack(
        "{s:s, s:b, s:s?, s:o, s:o, s:o, s:o, s:o, s:o, s:s}", "kind", finding_kind_key(facts->kind), "confirmed",
        facts->confirmed, "site", finding->site, "stack", list_or_null(&finding->stack), "holder",
        list_or_null(&finding->full_holder.links), "bytes", emit_number(facts->bytes), "bytes_per_hour",
        emit_number(facts->rate.bytes_per_hour), "bytes_per_hour_error", emit_number(facts->rate.error),
        "count_per_hour", number_or_null(facts->count_per_hour), "sentence", sentence);
    free(sentence);
    add_details(json, finding);
    add_outside(json, facts);
    return json;
}

void findings_json_set(json_t *object, const struct finding_views *findings)
{
    json_t *growing = json_array(), *stopped = json_array();
    for (size_t i = 0; i < findings->count; i++)
        json_array_append_new(i < findings->growing ? growing : stopped, findings_json_one(&findings->items[i]));
    json_object_set_new(object, "findings", growing);
    json_object_set_new(object, "stopped_findings", stopped);
}
