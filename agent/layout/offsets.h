/* Where HotSpot keeps things in its own structures, from the tables that it exports for debuggers. */
#ifndef AGENT_LAYOUT_OFFSETS_H
#define AGENT_LAYOUT_OFFSETS_H

#include <stdbool.h>
#include <stdint.h>

/* Members are offsets, and those that start with `the_` are the addresses of static fields. */
struct offsets {
    uint64_t klass_helper, klass_name, klass_super, klass_mirror, klass_next, klass_loader_data;
    uint64_t klass_constants, klass_fields, klass_static_references;
    uint64_t constants_size, constants_holder, constants_cache, constants_klasses, cache_references;
    uint64_t symbol_length, symbol_body, the_vm_symbols;
    uint64_t method_body, body_constants, body_name;
    uint64_t the_first_loader_data, data_next, data_loader, data_klasses, data_of_one_class;
    uint64_t the_mirror_klass, the_mirror_size; /* each is an int: an offset in a java.lang.Class */
    uint64_t the_heap, heap_reserved, region_start, region_words;
    uint64_t the_oop_base, the_oop_shift, the_klass_base, the_klass_shift;
    uint64_t the_threads, thread_object, thread_anchor, anchor_sp, thread_stack_base;
    uint64_t thread_next;                        /* JDK 11 links its threads, */
    uint64_t list_length, list_threads;          /* and later ones have an array */
    uint64_t the_archive_start, the_archive_end; /* of class data sharing; 0 if it does not tell */

    bool field_stream;  /* a class's fields are a stream of numbers, as from JDK 21, and not an array */
    bool thread_handle; /* `thread_object` is a handle */
};

/* Returns NULL, or the name of a field that this JVM lacks. */
const char *offsets_find(struct offsets *offsets);

/* The offset of a member or the address of a static field, spelled "Class::field". 0 if it is missing. */
uint64_t offsets_of(const char *name);

#endif
