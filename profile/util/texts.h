/* A list of strings, such as the frames of a stack in words. */
#ifndef PROFILE_UTIL_TEXTS_H
#define PROFILE_UTIL_TEXTS_H

#include <jansson.h>

/* Starts zeroed, and owns its strings. */
struct texts {
    char **items;
    size_t count, capacity;
};

/* Takes over `text`. */
void texts_add(struct texts *texts, char *text);

void texts_clear(struct texts *texts);

/* A new array. */
json_t *texts_json(const struct texts *texts);

#endif
