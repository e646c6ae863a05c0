#include "tools/notes/notes.h"

#include "profile/util/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct note *notes_add(struct notes *notes, const char *format, ...)
{
    struct note note = {.label = "Note"};
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&note.text, format, arguments) < 0)
        memory_exhausted();
    va_end(arguments);
    notes->items = memory_grow(notes->items, &notes->capacity, notes->count + 1, sizeof *notes->items);
    notes->items[notes->count] = note;
    return &notes->items[notes->count++];
}

void notes_clear(struct notes *notes)
{
    for (size_t i = 0; i < notes->count; i++) {
        free(notes->items[i].text);
        string_list_clear(&notes->items[i].frames);
    }
    free(notes->items);
    *notes = (struct notes){0};
}
