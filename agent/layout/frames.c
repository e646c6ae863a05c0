#include "agent/layout/frames.h"

enum {
    METHOD_DISTANCE_MAX = 8, /* words above the class: 1 on x86, and more on other machines */
    THREADS_MAX = 1 << 20,
};

/* The Klass if that is a java.lang.Class of another loader than the JDK's, else 0. */
static uintptr_t class_behind(const struct vm *vm, const struct classes *classes, uintptr_t object)
{
    uintptr_t klass = object % 8 == 0 ? memory_get(vm->heap, object + vm->mirror_klass, 8) : 0;
    const struct classes_class *class = classes_find(classes, klass);
    return class && !classes_loader_of(classes, class)->of_jdk && klass_mirror(vm, klass) == object ? klass : 0;
}

static bool search_stack(const struct vm *vm, const struct classes *classes, uintptr_t thread, struct pool *frames)
{
    uintptr_t top = vm_word(vm, thread + vm->at.thread_anchor + vm->at.anchor_sp);
    uintptr_t base = vm_word(vm, thread + vm->at.thread_stack_base);
    uintptr_t object = vm_word(vm, thread + vm->at.thread_object);
    if (!top || top >= base || memory_room(vm->memory, top) < base - top)
        return true;
    object = vm->at.thread_handle ? vm_handle(vm, object) : vm_root(vm, object);
    for (uintptr_t slot = top; slot + 8 <= base; slot += 8) {
        uintptr_t mirror = memory_peek(slot, 8);
        uintptr_t klass = mirror >= vm->low && mirror < vm->high ? class_behind(vm, classes, mirror) : 0;
        for (uint64_t distance = 1; klass && distance <= METHOD_DISTANCE_MAX; distance++) {
            struct klass_symbol name;
            uintptr_t method = vm_word(vm, slot + distance * 8);
            if (klass_of_method(vm, method, &name) != klass)
                continue;
            struct frame *frame = pool_add(frames, 1, sizeof *frame);
            if (!frame)
                return false;
            *frame = (struct frame){object, method, mirror};
            break;
        }
    }
    return true;
}

bool frames_find(const struct vm *vm, const struct classes *classes, struct pool *frames)
{
    uintptr_t list = vm_word(vm, vm->at.the_threads), thread = list;
    bool linked = !vm->at.list_threads;
    uint64_t count = linked ? THREADS_MAX : memory_get(vm->memory, list + vm->at.list_length, 4);
    for (uint64_t i = 0; i < count && thread; i++) {
        if (!linked)
            thread = vm_word(vm, vm_word(vm, list + vm->at.list_threads) + i * 8);
        if (!search_stack(vm, classes, thread, frames))
            return false;
        if (linked)
            thread = vm_word(vm, thread + vm->at.thread_next);
    }
    return true;
}
