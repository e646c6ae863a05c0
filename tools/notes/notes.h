/* What a reader must know to trust a view, as a list that the text and the page both show. */
#ifndef TOOLS_NOTES_NOTES_H
#define TOOLS_NOTES_NOTES_H

#include "profile/util/string_list.h"

struct note {
    const char *label;         /* "Note", unless it is changed */
    char *text;                /* follows the label and a colon */
    struct string_list frames; /* lines that stand under it */
};

/* Starts zeroed. */
struct notes {
    struct note *items;
    size_t count, capacity;
};

/* Returns the new note, which stays in place until the next is added. */
struct note *notes_add(struct notes *notes, const char *format, ...) __attribute__((format(printf, 2, 3)));

void notes_clear(struct notes *notes);

#endif
