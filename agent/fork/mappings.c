#include "agent/fork/mappings.h"

#include "agent/fork/proc_file.h"

#include <stdlib.h>
#include <string.h>

struct reader {
    void (*take)(void *context, struct mapping mapping);
    void *context;
};

/* "f0000000-100000000 rw-p 00000000 00:10 4711   /anon_hugepage (deleted)" */
static void take_line(void *context, char *line)
{
    const struct reader *reader = context;
    struct mapping mapping = {.start = strtoull(line, &line, 16)};
    if (*line != '-')
        return;
    mapping.end = strtoull(line + 1, &line, 16);
    if (strlen(line) < strlen(" rw-p"))
        return;
    mapping.writable = line[2] == 'w';
    mapping.readable = line[1] == 'r';
    mapping.executable = line[3] == 'x';
    mapping.anonymous = !strchr(line, '/');
    mapping.shared = line[4] == 's';
    mapping.hugetlb = strstr(line, " /anon_hugepage") != NULL;
    reader->take(reader->context, mapping);
}

bool mappings_each(const char *root, void (*take)(void *context, struct mapping mapping), void *context)
{
    return proc_file_lines(root, "proc/self/maps", take_line, &(struct reader){take, context});
}

static void add_to_heap(void *context, struct mapping mapping)
{
    struct mappings_heap *heap = context;
    uintptr_t start = mapping.start > heap->low ? mapping.start : heap->low;
    uintptr_t end = mapping.end < heap->high ? mapping.end : heap->high;
    if (start >= end)
        return;
    heap->mapped += end - start;
    heap->shared |= mapping.shared && mapping.writable;
    heap->hugetlb |= mapping.hugetlb;
}

struct mappings_heap mappings_heap(const char *root, uintptr_t low, uintptr_t high)
{
    struct mappings_heap heap = {.low = low, .high = high};
    if (!mappings_each(root, add_to_heap, &heap))
        heap.mapped = 0;
    return heap;
}
