/* Reads G1's table of heap regions. It changes in pauses, so read it inside one, or while none can begin. */
#ifndef AGENT_GC_G1_REGIONS_H
#define AGENT_GC_G1_REGIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct g1_regions {
    const char *const *table; /* a region's descriptor is never freed; NULL before its first use */
    size_t count;
    uintptr_t first; /* the heap's start, in regions */
    unsigned shift;  /* the log of a region's size */
    size_t tag_offset;
    int32_t starts_humongous;
};

/* For a JVM that runs G1. False if it does not describe the table, or that is not as expected. */
bool g1_regions_open(struct g1_regions *regions);

/* The humongous object that starts in a region, or NULL. Any index may be asked for. */
const void *g1_regions_humongous(const struct g1_regions *regions, size_t index);

bool g1_regions_has_humongous_at(const struct g1_regions *regions, const void *address);

#endif
