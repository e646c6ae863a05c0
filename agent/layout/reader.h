/* Gives the walk each object's size and references. */
#ifndef AGENT_LAYOUT_READER_H
#define AGENT_LAYOUT_READER_H

#include "agent/layout/keys.h"
#include "agent/layout/objects.h"
#include "agent/layout/types.h"

/* All that is known of the JVM and its classes. Starts zeroed, and must not move. */
struct reader {
    struct vm vm;
    struct classes classes;
    struct types types;
    struct objects objects;
    struct keys keys;
    struct labels labels;
    uint32_t element, variable; /* labels */
};

/* In the pause, after vm_open. False when memory is short. */
bool reader_open(struct reader *reader);

/* The `read` of a struct heap, whose context is the reader. It must be settled which classes are permanent. */
bool reader_read(void *context, const struct heap_place *place, struct heap_object *object);

size_t reader_resident(const struct reader *reader);
void reader_release(struct reader *reader);

#endif
