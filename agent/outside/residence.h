/* What the kernel and the allocator tell of where the resident size goes. */
#ifndef AGENT_OUTSIDE_RESIDENCE_H
#define AGENT_OUTSIDE_RESIDENCE_H

#include "wire/records.h"

/*
 * Sets the gauges of the heap's resident part, the code cache, threads, stacks, malloc, files and the rest. Those of
 * direct buffers and metaspace must be set.
 */
void residence_read(uint64_t gauges[WIRE_GAUGES]);

#endif
