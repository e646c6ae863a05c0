/* Reads a StackChunk: the object in which a virtual thread keeps its frames while it does not run. */
#ifndef AGENT_LAYOUT_CHUNK_H
#define AGENT_LAYOUT_CHUNK_H

#include "agent/layout/objects.h"

/* `fixed` is the size of its fields, after which the stack starts. The result is not aligned. */
uint64_t chunk_size(const struct objects *objects, uintptr_t chunk, uint32_t fixed);

/* The next reference in its frames, or 0 after the last. `position` starts at 0. All of the chunk must be readable. */
uintptr_t chunk_next(const struct objects *objects, const struct classes *classes, uintptr_t chunk, uint32_t fixed,
                     uint64_t *position);

#endif
