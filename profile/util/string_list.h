/* A list of strings, such as the frames of a stack in words. */
#ifndef PROFILE_UTIL_STRING_LIST_H
#define PROFILE_UTIL_STRING_LIST_H

#include <jansson.h>

/* Starts zeroed, and owns its strings. */
struct string_list {
    char **items;
    size_t count, capacity;
};

/* Takes over `text`. */
void string_list_add(struct string_list *texts, char *text);

void string_list_clear(struct string_list *texts);

/* A new array. */
json_t *string_list_json(const struct string_list *texts);

#endif
