/* Makes the walk's roots from those that JVMTI reports, and from the classes that are never unloaded. */
#ifndef AGENT_LAYOUT_ROOTS_H
#define AGENT_LAYOUT_ROOTS_H

#include "agent/layout/reader.h"

#include <jvmti.h>

/* A root as JVMTI has reported it. A thread comes just before its variables. */
struct roots_report {
    uintptr_t object;
    uintptr_t method_id; /* for a variable; may be 0 */
    uint64_t size;
    int32_t length; /* -1 unless it is an array */
    jvmtiHeapReferenceKind kind;
};

/*
 * Fills `roots` with struct heap_root, and settles which classes are permanent, so it comes before any read. The
 * variables of `own_thread` are left out. False when memory is short.
 */
bool roots_make(struct pool *roots, struct reader *reader, const struct pool *reports, uintptr_t own_thread);

#endif
