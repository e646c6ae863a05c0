/* A search's result in words and as JSON. */
#ifndef PROFILE_HOLDERS_HOLDERS_PATH_H
#define PROFILE_HOLDERS_HOLDERS_PATH_H

#include "profile/model/holders.h"
#include "profile/util/string_list.h"

#include <jansson.h>

enum holders_style {
    HOLDERS_FULL,  /* for programs: every name has its package, and a static field has no other word */
    HOLDERS_BRIEF, /* for people: only the root has its package */
};

/* The links in words, root first. The caller clears them. */
struct string_list holders_path(const struct holders *holders, const struct holders_chain *chain,
                                enum holders_style style);

/* A new object with "searched_ms", "walk", "sites" and the first `most_rows` of "rows". */
json_t *holders_json(const struct holders *holders, size_t most_rows);

#endif
