/* The links of a path from a GC root, in the words that `census` and `holders` share. */
#ifndef PROFILE_CENSUS_LINK_WORDS_H
#define PROFILE_CENSUS_LINK_WORDS_H

#include "profile/util/string_list.h"

#include <stdint.h>

enum holders_style {
    HOLDERS_FULL,  /* for programs: every name has its package, and a static field has no other word */
    HOLDERS_BRIEF, /* for people: only the root has its package */
};

/* As a wire_census_node has them. No text is NULL, and none is longer than SYMTAB_TEXT_MAX. */
struct link {
    uint32_t kind;
    const char *text, *thread, *loop;
};

/* Adds the link to a path, whose root it is if that is empty. A loop is a string of its own after it. */
void link_words_add(struct string_list *path, struct link link, enum holders_style style);

/* The same for the loop alone. */
void link_words_add_loop(struct string_list *path, const char *loop, enum holders_style style);

/* A new string: a class (1 part), or a field or a method (2 parts), without its package. */
char *link_words_bare(const char *name, int parts);

/* What JSON calls a root of that kind. */
const char *link_words_root(uint32_t kind);

#endif
