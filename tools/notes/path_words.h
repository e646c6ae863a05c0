/* A path from a GC root for people, with its middle left out where it is too long. */
#ifndef TOOLS_NOTES_PATH_WORDS_H
#define TOOLS_NOTES_PATH_WORDS_H

#include "profile/census/census_path.h"

enum {
    PATH_WORDS_USUAL_WIDTH = 120 /* within a sentence, or on the page */
};

struct path_form {
    size_t width;
    bool unicode;
};

/* In the user's locale. */
struct path_form path_words_form(size_t width);

/* → or -> */
const char *path_words_arrow(struct path_form form);

/*
 * The links from `first` to before `end`, with a gap for each run that is left out. The first, the last and the holder
 * stay even if they don't fit. The caller clears the list.
 */
struct string_list path_words_shorten(const struct census_path *path, size_t first, size_t end, struct path_form form);

/* New strings: all links with arrows between them, and a path that is shortened first. */
char *path_words_join(const struct string_list *links, struct path_form form);
char *path_words_line(const struct census_path *path, struct path_form form);

/* The same, and it clears the path. */
char *path_words_take(struct census_path path, struct path_form form);

#endif
