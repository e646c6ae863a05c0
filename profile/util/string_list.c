#include "profile/util/string_list.h"

#include "profile/util/memory.h"

#include <stdlib.h>

void string_list_add(struct string_list *texts, char *text)
{
    texts->items = memory_grow(texts->items, &texts->capacity, texts->count + 1, sizeof *texts->items);
    texts->items[texts->count++] = text;
}

void string_list_clear(struct string_list *texts)
{
    for (size_t i = 0; i < texts->count; i++)
        free(texts->items[i]);
    free(texts->items);
    *texts = (struct string_list){0};
}

json_t *string_list_json(const struct string_list *texts)
{
    json_t *array = json_array();
    for (size_t i = 0; i < texts->count; i++)
        json_array_append_new(array, json_string(texts->items[i]));
    return array;
}
