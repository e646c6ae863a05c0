/* The path from a GC root to a node of a census, in words, and which of its links a short form keeps. */
#ifndef PROFILE_CENSUS_CENSUS_PATH_H
#define PROFILE_CENSUS_CENSUS_PATH_H

#include "profile/census/link_words.h"
#include "profile/model/census.h"

/* Ends the path of a row that has only what the rows under it leave. */
#define CENSUS_PATH_REST "(the rest)"

struct census_path {
    struct string_list links; /* root first; at least one */
    size_t holder;            /* the link that a person would clear */
    const char *root;         /* see link_words_root */
};

/* The path to `end`, on which `holder` should lie. The caller clears its links. */
struct census_path census_path_to(const struct census *census, uint32_t holder, uint32_t end, enum holders_style style);

/* The last field of the program's own on the way to a node, or else the root. */
uint32_t census_path_holder_of(const struct census *census, uint32_t node);

/* The path to a node, with that as its holder. */
struct census_path census_path_of_node(const struct census *census, uint32_t node, enum holders_style style);

struct census_path census_path_of_row(const struct census *census, const struct wire_census_row *row,
                                      enum holders_style style);

/* A new array: the links up to the holder. */
json_t *census_path_holder_json(const struct census_path *path);

/* Whether the node's link is a field that the JDK does not declare. */
bool census_path_is_own_field(const struct census *census, uint32_t node);

#endif
