/* A path from a GC root as one string for people, with its middle left out where it is too long. */
#ifndef TOOLS_NOTES_PATH_WORDS_H
#define TOOLS_NOTES_PATH_WORDS_H

#include "profile/census/census_path.h"

enum {
    PATH_WORDS_USUAL_WIDTH = 110 /* within a sentence */
};

/*
 * The links from `first` to before `end`, with a gap for each run that is left out. The first, the last and the holder
 * stay even if they don't fit `width`. The caller clears the list.
 */
struct string_list path_words_shorten(const struct census_path *path, size_t first, size_t end, size_t width);

/* New strings: links with arrows between them, and a whole path, shortened so. The second clears the path. */
char *path_words_join(const struct string_list *links);
char *path_words_take(struct census_path path, size_t width);

/* → or ->, by the user's locale. */
const char *path_words_arrow(void);

#endif
