/* A path from a GC root in a terminal. The line so far must fill `indent` columns, and further ones are indented. */
#ifndef TOOLS_TEXT_PATH_TEXT_H
#define TOOLS_TEXT_PATH_TEXT_H

#include "tools/notes/path_words.h"

#include <stdio.h>

/* All links. Lines break before an arrow. */
void path_text_links(const struct string_list *links, size_t indent, FILE *out);

/*
 * One line if it fits. Else the holder and the end come first, and then the way there from the root, with its middle
 * left out unless `whole`. Clears the path.
 */
void path_text_take(struct census_path path, bool whole, size_t indent, FILE *out);

/* The same with the root first in any case, where that says the most. */
void path_text_take_in_order(struct census_path path, bool whole, size_t indent, FILE *out);

/* Prints the lines that stand under a path, and clears them. */
void path_text_take_remarks(struct string_list remarks, size_t indent, FILE *out);

/* For a path that starts after `indent`. */
struct path_form path_text_form(bool whole, size_t indent, FILE *out);

#endif
