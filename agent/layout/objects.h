/* Looks into the few objects whose fields name something: threads, the keys of entries, Clojure's vars and buffers. */
#ifndef AGENT_LAYOUT_OBJECTS_H
#define AGENT_LAYOUT_OBJECTS_H

#include "agent/census/heap.h"
#include "agent/layout/classes.h"

/* Offsets of fields. One is 0 if its class is not loaded, or has no such field in this JDK. */
struct objects {
    const struct vm *vm;
    uint32_t string_value, string_coder, thread_name, thread_locals[2], map_table;
    uint32_t referent, thread_local_value, class_value_value, class_value_version, version_class_value;
    uint32_t buffer_address, buffer_capacity, buffer_viewed, buffer_file, buffer_cleaner, cleaner_next;
    uint32_t chunk_size, chunk_sp, chunk_flags;
};

void objects_open(struct objects *objects, const struct vm *vm, const struct classes *classes);

/* The address of an array's first element, if all can be read; else 0, and `length` is too. */
uintptr_t objects_elements(const struct vm *vm, uintptr_t array, uint64_t *length);

/* As much of a java.lang.String as fits, as UTF-8. */
void objects_string(const struct objects *objects, uintptr_t string, char *text, size_t capacity);

/* The text that names the thread's pool, since the rest may be private. */
uint32_t objects_thread_name(const struct objects *objects, struct labels *labels, uintptr_t thread);

/* The ClassValue that an entry belongs to, or 0. */
uintptr_t objects_class_value(const struct objects *objects, uintptr_t entry);

/* The root binding of a clojure.lang.Var. */
struct heap_edge objects_clojure_var(const struct objects *objects, struct labels *labels, uintptr_t var);

/* Sets the direct memory of a buffer, unless it is a view of another, maps a file, or has been freed. */
void objects_direct_buffer(const struct objects *objects, uintptr_t buffer, struct heap_object *object);

#endif
