#include "wire/buffer.h"

#include <stdlib.h>
#include <string.h>

static bool grow(struct wire_buffer *buffer, size_t needed)
{
    size_t capacity = buffer->capacity * 2 > needed ? buffer->capacity * 2 : needed;
    if (capacity > buffer->limit)
        capacity = buffer->limit;
    uint8_t *bytes = realloc(buffer->bytes, capacity);
    if (!bytes)
        return false;
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return true;
}

uint8_t *wire_buffer_reserve(struct wire_buffer *buffer, size_t size)
{
    size_t needed = buffer->length + size;
    if (buffer->overflowed || needed > buffer->limit || (needed > buffer->capacity && !grow(buffer, needed))) {
        buffer->overflowed = true;
        return NULL;
    }
    return buffer->bytes + buffer->length;
}

void wire_buffer_append(struct wire_buffer *buffer, const void *bytes, size_t size)
{
    uint8_t *room = size > 0 ? wire_buffer_reserve(buffer, size) : NULL;
    if (room) {
        memcpy(room, bytes, size);
        buffer->length += size;
    }
}

void wire_buffer_release(struct wire_buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (struct wire_buffer){.limit = buffer->limit};
}
