/* What /proc/self/maps tells about the heap and the JVM's other memory. Nothing here calls malloc. */
#ifndef AGENT_FORK_MAPPINGS_H
#define AGENT_FORK_MAPPINGS_H

#include <stdbool.h>
#include <stdint.h>

struct mapping {
    uintptr_t start, end;
    bool readable, writable, executable, shared, anonymous, hugetlb;
};

/* `root` goes before the path; it is empty but in tests. False if the file can't be read. */
bool mappings_each(const char *root, void (*take)(void *context, struct mapping mapping), void *context);

struct mappings_heap {
    uintptr_t low, high;
    uint64_t mapped;      /* bytes between those. 0 if the file can't be read */
    bool shared, hugetlb; /* any part of it. A child gets no copy of what is shared, and would see it change */
};
struct mappings_heap mappings_heap(const char *root, uintptr_t low, uintptr_t high);

#endif
