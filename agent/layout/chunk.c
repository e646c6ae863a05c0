/*
 *     fields | free | frames, from `sp` to `size` words | a bit for each slot that a reference can take
 *
 * G1, Parallel and Serial fill in the bits when they first move the chunk. Without them only the compilers' tables
 * tell which words are references, so then each word is tested for being the address of an object.
 */
#include "agent/layout/chunk.h"

enum {
    HAS_BITMAP = 0x10,
    WORDS_BELOW_SP = 2, /* the top frame's saved registers, of which one may be a reference */
    LOCK_BITS = 3,
};

static uint64_t stack_words(const struct objects *objects, uintptr_t chunk)
{
    return memory_get(objects->vm->heap, chunk + objects->chunk_size, 4);
}

uint64_t chunk_size(const struct objects *objects, uintptr_t chunk, uint32_t fixed)
{
    uint64_t words = stack_words(objects, chunk), bits = words * 8 / objects->vm->reference_size;
    return fixed + (words + (bits + 63) / 64) * 8;
}

/* The object at that address, if it starts with the header of a loaded class. */
static uintptr_t guess(const struct vm *vm, const struct classes *classes, uint64_t pointer)
{
    if (pointer && vm->moving)
        pointer = vm->zgc.kind || pointer % vm->alignment == 0 ? vm_follow(vm, pointer, false) : 0;
    if (pointer % vm->alignment != 0 || memory_room(vm->heap, pointer) < vm->header_size ||
        (memory_peek(pointer, 8) & LOCK_BITS) == VM_FORWARDED)
        return 0;
    return classes_find(classes, vm_klass(vm, pointer)) ? pointer : 0;
}

/* A word has one full reference, or up to two compressed ones. `colour` is ZGC's. */
static uintptr_t guess_at(const struct vm *vm, const struct classes *classes, uintptr_t slot, uint64_t colour)
{
    if (slot % 8 == 0) {
        uint64_t word = memory_peek(slot, 8);
        uintptr_t object = guess(vm, classes, vm->zgc.kind ? zgc_colour(&vm->zgc, word, colour) : word);
        if (object || vm->reference_size == 8)
            return object;
    }
    uint64_t narrow = memory_peek(slot, 4);
    return narrow ? guess(vm, classes, vm->oop_base + (narrow << vm->oop_shift)) : 0;
}

uintptr_t chunk_next(const struct objects *objects, const struct classes *classes, uintptr_t chunk, uint32_t fixed,
                     uint64_t *position)
{
    const struct vm *vm = objects->vm;
    uint64_t words = stack_words(objects, chunk), sp = memory_get(vm->heap, chunk + objects->chunk_sp, 4);
    uint64_t per_word = 8 / vm->reference_size, first = (sp > WORDS_BELOW_SP ? sp - WORDS_BELOW_SP : 0) * per_word;
    uintptr_t stack = chunk + fixed, bitmap = stack + words * 8;
    bool exact = objects->chunk_flags && memory_get(vm->heap, chunk + objects->chunk_flags, 1) & HAS_BITMAP;
    if (sp >= words)
        return 0;
    for (uint64_t i = *position > first ? *position : first; i < words * per_word; i++) {
        uintptr_t slot = stack + i * vm->reference_size, object = 0;
        if (!exact)
            object = guess_at(vm, classes, slot, memory_peek(bitmap, 8));
        else if (memory_peek(bitmap + i / 64 * 8, 8) >> i % 64 & 1)
            object = vm_load(vm, slot);
        if (object) {
            *position = i + 1;
            return object;
        }
    }
    return 0;
}
