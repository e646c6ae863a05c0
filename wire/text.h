/* A text in a record. */
#ifndef WIRE_TEXT_H
#define WIRE_TEXT_H

#include <stddef.h>

/* Not terminated, and not checked to be UTF-8. */
struct wire_text {
    const char *bytes;
    size_t length;
};

#endif
