/* A byte buffer that grows up to a limit. Running out of room or memory is a flag, never a crash. */
#ifndef WIRE_BUFFER_H
#define WIRE_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts zeroed, but for `limit`. */
struct wire_buffer {
    uint8_t *bytes;
    size_t length, capacity;
    size_t limit;
    bool overflowed; /* something did not fit; nothing more is taken until the owner clears this */
};

/* Returns room for `size` more bytes, or NULL after setting `overflowed`. The caller adds what it used to `length`. */
uint8_t *wire_buffer_reserve(struct wire_buffer *buffer, size_t size);

/* Adds all of the bytes or none. */
void wire_buffer_append(struct wire_buffer *buffer, const void *bytes, size_t size);

/* Frees the bytes, and leaves an empty buffer with the same limit. */
void wire_buffer_release(struct wire_buffer *buffer);

#endif
