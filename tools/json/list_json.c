#include "tools/json/list_json.h"

static json_t *entries_json(struct client_entries entries)
{
    json_t *array = json_array();
    for (size_t i = 0; i < entries.count; i++)
        json_array_append_new(array, summary_entry_json(entries.items[i]));
    return array;
}

json_t *list_json(const struct client_list *list)
{
    return json_pack("{s:o, s:o}", "jvms", entries_json(list->jvms), "incidents", entries_json(list->incidents));
}
