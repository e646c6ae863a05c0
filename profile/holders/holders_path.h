/* A search's result in words and as JSON. */
#ifndef PROFILE_HOLDERS_HOLDERS_PATH_H
#define PROFILE_HOLDERS_HOLDERS_PATH_H

#include "profile/census/link_words.h"
#include "profile/model/holders.h"

#include <jansson.h>

/* The links in words, root first. The caller clears them. */
struct string_list holders_path(const struct holders *holders, const struct holders_chain *chain,
                                enum holders_style style);

/* A new object with "searched_ms", "walk", "sites" and the first `most_rows` of "rows". */
json_t *holders_json(const struct holders *holders, size_t most_rows);

#endif
