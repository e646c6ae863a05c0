/* How this JVM encodes references and objects' headers. */
#ifndef AGENT_LAYOUT_VM_H
#define AGENT_LAYOUT_VM_H

#include "agent/layout/offsets.h"
#include "agent/layout/zgc.h"

enum {
    VM_FORWARDED = 3,            /* the low bits of a header that is the address of a copy */
    VM_COMPACT_KLASS_SHIFT = 42, /* in a compact header */
};

struct vm_shenandoah {
    uintptr_t regions, region_count; /* the addresses of variables; 0 under another collector */
    uint64_t region_state;
    const int32_t *moving_states[2];
};

/* Starts zeroed, and must not move. */
struct vm {
    struct offsets at;
    struct memory *memory, *heap; /* all of the process, and only the Java heap. A read may bring them up to date */
    struct memory mappings[2];    /* those two */
    struct memory anonymous;
    struct zgc zgc;
    struct vm_shenandoah shenandoah;
    uintptr_t low, high; /* what is reserved for the heap */
    uintptr_t oop_base, klass_base;
    unsigned oop_shift, klass_shift;
    unsigned reference_size, header_size; /* an array's length follows the header */
    unsigned alignment;
    uint32_t mirror_klass, mirror_size; /* offsets in a java.lang.Class */
    bool unloads;                       /* classes; not under -Xnoclassgc, or ZGC on JDK 11 */
    bool moving;                        /* ZGC runs, or Shenandoah is between two pauses that move objects */
};

/* Both return NULL, or what is not as expected. The first is for a running JVM, and the second for the pause. */
const char *vm_prepare(struct vm *vm);
const char *vm_open(struct vm *vm);
void vm_release(struct vm *vm);

static inline uintptr_t vm_word(const struct vm *vm, uintptr_t address)
{
    return memory_get(vm->memory, address, sizeof(uintptr_t));
}

/* Where the object is now, if `moving`. `pointer` is not null, and not compressed. */
uintptr_t vm_follow(const struct vm *vm, uint64_t pointer, bool alive);

/* The reference in a slot that is known to be readable. */
static inline uintptr_t vm_load(const struct vm *vm, uintptr_t slot)
{
    uint64_t pointer = 0;
    if (vm->reference_size == 8) {
        pointer = memory_peek(slot, 8);
    } else {
        pointer = memory_peek(slot, 4);
        pointer = pointer ? vm->oop_base + (pointer << vm->oop_shift) : 0;
    }
    return vm->moving && pointer ? vm_follow(vm, pointer, true) : pointer;
}

/* A reference field. 0 if the object or the offset is 0, or if it can't be read. */
uintptr_t vm_field(const struct vm *vm, uintptr_t object, uint32_t offset);

/* The object behind one of HotSpot's handles, which is the address of a slot outside the heap, or 0. */
uintptr_t vm_handle(const struct vm *vm, uintptr_t handle);

/* For an address from a thread's stack or from JVMTI, which has been through the collector's barrier or needs none. */
uintptr_t vm_root(const struct vm *vm, uintptr_t address);

/* The Klass of an object whose header is known to be readable. */
static inline uintptr_t vm_klass(const struct vm *vm, uintptr_t object)
{
    if (vm->header_size == 16)
        return memory_peek(object + 8, 8);
    uint64_t narrow =
        vm->header_size == 8 ? memory_peek(object, 8) >> VM_COMPACT_KLASS_SHIFT : memory_peek(object + 8, 4);
    return vm->klass_base + (narrow << vm->klass_shift);
}

#endif
