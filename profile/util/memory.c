#include "profile/util/memory.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

_Noreturn void memory_exhausted(void)
{
    fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
    _Exit(EXIT_FAILURE);
}

void *memory_new(size_t count, size_t size)
{
    void *items = calloc(count > 0 ? count : 1, size);
    if (!items)
        memory_exhausted();
    return items;
}

void *memory_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
    if (needed <= *capacity)
        return items;
    /* A quarter at a time: the daemon holds its arrays for months, so slack costs more than copying. */
    *capacity = needed + needed / 4 + 8;
    items = reallocarray(items, *capacity, size);
    if (!items)
        memory_exhausted();
    return items;
}

char *memory_format(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        memory_exhausted();
    return text;
}
