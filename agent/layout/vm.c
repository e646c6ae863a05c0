#include "agent/layout/vm.h"

#include "agent/base/hotspot.h"

enum {
    LOADS_MAX = 4096
};

static const char NO_MAPS[] = "/proc/self/maps can't be read";

static const char *find_heap(struct vm *vm)
{
    uintptr_t heap = vm_word(vm, vm->at.the_heap), reserved = heap + vm->at.heap_reserved;
    if (hotspot_is_on("UseZGC")) {
        if (!zgc_prepare(&vm->zgc, vm->memory, heap))
            return "ZGC's forwarding tables were not found";
        zgc_bounds(&vm->zgc, &vm->low, &vm->high);
        return NULL;
    }
    if (hotspot_is_on("UseShenandoahGC")) {
        vm->shenandoah = (struct vm_shenandoah){
            heap + offsets_of("ShenandoahHeap::_regions"),
            heap + offsets_of("ShenandoahHeap::_num_regions"),
            offsets_of("ShenandoahHeapRegion::_state"),
            {hotspot_constant("ShenandoahHeapRegion::_cset"), hotspot_constant("ShenandoahHeapRegion::_pinned_cset")}};
    }
    vm->low = vm_word(vm, reserved + vm->at.region_start);
    vm->high = vm->low + vm_word(vm, reserved + vm->at.region_words) * 8;
    return vm->low && vm->high > vm->low ? NULL : "the heap was not found";
}

const char *vm_prepare(struct vm *vm)
{
    vm->memory = &vm->mappings[0];
    vm->heap = &vm->mappings[1];
    if (!memory_load(vm->memory, 0, UINTPTR_MAX))
        return NO_MAPS;
    vm->oop_base = vm_word(vm, vm->at.the_oop_base);
    vm->oop_shift = memory_get(vm->memory, vm->at.the_oop_shift, 4) & 31;
    vm->klass_base = vm_word(vm, vm->at.the_klass_base);
    vm->klass_shift = memory_get(vm->memory, vm->at.the_klass_shift, 4) & 31;
    vm->mirror_klass = (uint32_t)memory_get(vm->memory, vm->at.the_mirror_klass, 4);
    vm->mirror_size = (uint32_t)memory_get(vm->memory, vm->at.the_mirror_size, 4);
    vm->unloads = hotspot_is_on("ClassUnloading");
    vm->reference_size = hotspot_is_on("UseCompressedOops") ? 4 : 8;
    vm->header_size = hotspot_is_on("UseCompactObjectHeaders")      ? 8
                      : hotspot_is_on("UseCompressedClassPointers") ? 12
                                                                    : 16;
    /* The flag has 64 bits in JDK 11 and 32 later, so this takes the low half on a little-endian machine. */
    vm->alignment = (unsigned)memory_get(vm->memory, (uintptr_t)hotspot_flag("ObjectAlignmentInBytes"), 4);
    if (vm->alignment < 8 || vm->alignment & (vm->alignment - 1))
        return "the objects' alignment was not found";
    return find_heap(vm);
}

/* To look for a forwarding pointer costs a cache miss for each reference, so it is done only while there can be any. */
static bool shenandoah_is_moving(const struct vm *vm)
{
    const struct vm_shenandoah *gc = &vm->shenandoah;
    if (!gc->regions)
        return false;
    if (!gc->moving_states[0] || !gc->moving_states[1])
        return true;
    uintptr_t regions = vm_word(vm, gc->regions);
    for (uint64_t i = 0, count = vm_word(vm, gc->region_count); i < count; i++) {
        int32_t state = (int32_t)memory_get(vm->memory, vm_word(vm, regions + i * 8) + gc->region_state, 4);
        if (state == *gc->moving_states[0] || state == *gc->moving_states[1])
            return true;
    }
    return false;
}

const char *vm_open(struct vm *vm)
{
    if (vm->zgc.kind)
        zgc_bounds(&vm->zgc, &vm->low, &vm->high);
    vm->anonymous.no_files = true;
    if (!memory_load(&vm->anonymous, 0, UINTPTR_MAX) || !memory_load(vm->memory, 0, UINTPTR_MAX) ||
        !memory_load(vm->heap, vm->low, vm->high))
        return NO_MAPS;
    vm->moving = vm->zgc.kind || shenandoah_is_moving(vm);
    /* ZGC's bounds span terabytes. After JDK 11 it reserves a part of them, and stays there. */
    if (vm->zgc.kind && vm->zgc.kind != ZGC_JDK11) {
        vm->low = vm->heap->low;
        vm->high = vm->heap->high;
    }
    return NULL;
}

void vm_release(struct vm *vm)
{
    pool_release(&vm->mappings[0].ranges);
    pool_release(&vm->mappings[1].ranges);
    pool_release(&vm->anonymous.ranges);
}

static uintptr_t forwarded(const struct vm *vm, uintptr_t object)
{
    /* Before JDK 21, JVMTI marks the object that it visits with the same bits, and no address. */
    uint64_t header = memory_get(vm->heap, object, 8);
    return (header & VM_FORWARDED) == VM_FORWARDED && header > vm->low ? header - VM_FORWARDED : object;
}

uintptr_t vm_follow(const struct vm *vm, uint64_t pointer, bool alive)
{
    uintptr_t object = vm->zgc.kind ? zgc_address(&vm->zgc, vm->memory, pointer, alive) : forwarded(vm, pointer);
    /* The collector's threads may go on during a pause, and map more of the heap for their copies. */
    if (alive && object >= vm->low && object < vm->high && !memory_room(vm->heap, object) &&
        vm->heap->loads < LOADS_MAX) {
        memory_load(vm->heap, vm->low, vm->high);
        memory_load(vm->memory, 0, UINTPTR_MAX);
    }
    return object;
}

uintptr_t vm_field(const struct vm *vm, uintptr_t object, uint32_t offset)
{
    return offset && memory_room(vm->heap, object) >= offset + vm->reference_size ? vm_load(vm, object + offset) : 0;
}

uintptr_t vm_handle(const struct vm *vm, uintptr_t handle)
{
    uint64_t pointer = vm_word(vm, handle);
    return vm->moving && pointer ? vm_follow(vm, pointer, true) : pointer;
}

uintptr_t vm_root(const struct vm *vm, uintptr_t address)
{
    return vm->moving && address && vm->zgc.kind != ZGC_GENERATIONAL ? vm_follow(vm, address, false) : address;
}
