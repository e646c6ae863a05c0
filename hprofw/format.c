#include "hprofw/format.h"

#include <string.h>

static const struct {
    const char *name;
    char letter;
    size_t size;
} types[] = {
    [HPROF_OBJECT] = {NULL, 'L', HPROF_ID_SIZE}, [HPROF_BOOLEAN] = {"boolean", 'Z', 1}, [HPROF_CHAR] = {"char", 'C', 2},
    [HPROF_FLOAT] = {"float", 'F', 4},           [HPROF_DOUBLE] = {"double", 'D', 8},   [HPROF_BYTE] = {"byte", 'B', 1},
    [HPROF_SHORT] = {"short", 'S', 2},           [HPROF_INT] = {"int", 'I', 4},         [HPROF_LONG] = {"long", 'J', 8},
};

size_t hprof_type_size(unsigned type)
{
    return type <= HPROF_LONG ? types[type].size : 0;
}

static enum hprof_type type_named(const char *name, size_t length)
{
    for (enum hprof_type type = HPROF_BOOLEAN; type <= HPROF_LONG; type++) {
        if (strlen(types[type].name) == length && memcmp(types[type].name, name, length) == 0)
            return type;
    }
    return HPROF_OBJECT;
}

enum hprof_type hprof_class_name(char *name, const char *source)
{
    size_t length = strlen(source);
    size_t dimensions = 0;
    for (; length >= 2 && memcmp(source + length - 2, "[]", 2) == 0; length -= 2)
        name[dimensions++] = '[';
    if (dimensions == 0) {
        memcpy(name, source, length + 1);
        return HPROF_NO_TYPE;
    }
    enum hprof_type element = type_named(source, length);
    char *end = name + dimensions;
    *end++ = types[element].letter;
    if (element == HPROF_OBJECT) {
        end = mempcpy(end, source, length);
        *end++ = ';';
    }
    *end = '\0';
    return dimensions > 1 ? HPROF_OBJECT : element;
}
