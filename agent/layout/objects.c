#include "agent/layout/objects.h"

#include "wire/pool_name.h"

#include <stddef.h>

#define AT(member) offsetof(struct objects, member)

static const struct {
    size_t member;
    const char *class, *field;
} wanted[] = {
    {AT(string_value), "java/lang/String", "value"},
    {AT(string_coder), "java/lang/String", "coder"},
    {AT(thread_name), "java/lang/Thread", "name"},
    {AT(thread_locals[0]), "java/lang/Thread", "threadLocals"},
    {AT(thread_locals[1]), "java/lang/Thread", "inheritableThreadLocals"},
    {AT(map_table), "java/lang/ThreadLocal$ThreadLocalMap", "table"},
    {AT(referent), "java/lang/ref/Reference", "referent"},
    {AT(thread_local_value), "java/lang/ThreadLocal$ThreadLocalMap$Entry", "value"},
    {AT(class_value_value), "java/lang/ClassValue$Entry", "value"},
    {AT(class_value_version), "java/lang/ClassValue$Entry", "version"},
    {AT(version_class_value), "java/lang/ClassValue$Version", "classValue"},
    {AT(buffer_address), "java/nio/DirectByteBuffer", "address"},
    {AT(buffer_capacity), "java/nio/DirectByteBuffer", "capacity"},
    {AT(buffer_viewed), "java/nio/DirectByteBuffer", "att"},
    {AT(buffer_file), "java/nio/DirectByteBuffer", "fd"},
    {AT(buffer_cleaner), "java/nio/DirectByteBuffer", "cleaner"},
    {AT(cleaner_next), "jdk/internal/ref/Cleaner", "next"},
    {AT(chunk_size), "jdk/internal/vm/StackChunk", "size"},
    {AT(chunk_sp), "jdk/internal/vm/StackChunk", "sp"},
    {AT(chunk_flags), "jdk/internal/vm/StackChunk", "flags"},
};

void objects_open(struct objects *objects, const struct vm *vm, const struct classes *classes)
{
    objects->vm = vm;
    for (size_t i = 0; i < sizeof wanted / sizeof wanted[0]; i++) {
        uintptr_t klass = classes_named(classes, (struct klass_symbol){wanted[i].class, strlen(wanted[i].class)});
        uint32_t offset = klass_field_offset(vm, klass, wanted[i].field);
        memcpy((char *)objects + wanted[i].member, &offset, sizeof offset);
    }
}

uintptr_t objects_elements(const struct vm *vm, uintptr_t array, uint64_t *length)
{
    uint64_t room = memory_room(vm->heap, array);
    int32_t helper = room >= vm->header_size + 4 ? klass_helper(vm, vm_klass(vm, array)) : 0;
    uint64_t header = (uint32_t)helper >> 16 & 0xff;
    *length = helper < 0 ? memory_peek(array + vm->header_size, 4) : 0;
    if (helper < 0 && header + (*length << (helper & 3)) <= room)
        return array + header;
    *length = 0;
    return 0;
}

void objects_string(const struct objects *objects, uintptr_t string, char *text, size_t capacity)
{
    const struct vm *vm = objects->vm;
    uint64_t length = 0;
    uintptr_t bytes = objects_elements(vm, vm_field(vm, string, objects->string_value), &length);
    size_t width = memory_get(vm->heap, string + objects->string_coder, 1) ? 2 : 1, end = 0;
    /* In the JVM's modified UTF-8 first, where each char stands alone. */
    for (uint64_t at = 0; at + width <= length && end + 3 < capacity; at += width) {
        unsigned unit = (unsigned)(width == 2 ? memory_peek(bytes + at, 2) : memory_peek(bytes + at, 1));
        if (unit > 0 && unit < 0x80) {
            text[end++] = (char)unit;
            continue;
        }
        if (unit >= 0x800)
            text[end++] = (char)(0xE0 | unit >> 12);
        text[end++] = (char)(unit >= 0x800 ? 0x80 | (unit >> 6 & 0x3F) : 0xC0 | unit >> 6);
        text[end++] = (char)(0x80 | (unit & 0x3F));
    }
    text[end] = '\0';
    names_to_utf8(text);
}

uint32_t objects_thread_name(const struct objects *objects, struct labels *labels, uintptr_t thread)
{
    char name[POOL_NAME_SIZE], pool[POOL_NAME_SIZE];
    objects_string(objects, vm_field(objects->vm, thread, objects->thread_name), name, sizeof name);
    pool_name_of(name, pool);
    return labels_add_text(labels, pool);
}

uintptr_t objects_class_value(const struct objects *objects, uintptr_t entry)
{
    const struct vm *vm = objects->vm;
    /* An entry has a weak reference in JDK 25, and is one before. */
    uintptr_t weak = objects->class_value_version ? vm_field(vm, entry, objects->class_value_version) : entry;
    return vm_field(vm, vm_field(vm, weak, objects->referent), objects->version_class_value);
}

/* Each copy of Clojure has classes of its own, so their offsets are not kept. */
static uintptr_t field_named(const struct vm *vm, uintptr_t object, const char *name)
{
    if (memory_room(vm->heap, object) < vm->header_size)
        return 0;
    return vm_field(vm, object, klass_field_offset(vm, vm_klass(vm, object), name));
}

struct heap_edge objects_clojure_var(const struct objects *objects, struct labels *labels, uintptr_t var)
{
    const struct vm *vm = objects->vm;
    char name[NAMES_SIZE], symbol[NAMES_SIZE];
    uintptr_t space = field_named(vm, field_named(vm, var, "ns"), "name");
    struct label label = {.kind = WIRE_LINK_FIELD};
    if (space) {
        objects_string(objects, field_named(vm, space, "name"), name, sizeof name);
        objects_string(objects, field_named(vm, field_named(vm, var, "sym"), "name"), symbol, sizeof symbol);
        names_append(name, "/", symbol);
        label = (struct label){.kind = WIRE_LINK_CLOJURE_VAR, .flags = LABEL_ROOT | LABEL_OWN};
    }
    label.text = labels_add_text(labels, space ? name : "clojure.lang.Var.root");
    return (struct heap_edge){field_named(vm, var, "root"), labels_add(labels, label)};
}

void objects_direct_buffer(const struct objects *objects, uintptr_t buffer, struct heap_object *object)
{
    const struct vm *vm = objects->vm;
    uintptr_t cleaner = vm_field(vm, buffer, objects->buffer_cleaner);
    bool freed = cleaner && vm_field(vm, cleaner, objects->cleaner_next) == cleaner;
    if (freed || vm_field(vm, buffer, objects->buffer_viewed) || vm_field(vm, buffer, objects->buffer_file) ||
        !objects->buffer_address || !objects->buffer_capacity)
        return;
    uintptr_t address = memory_get(vm->heap, buffer + objects->buffer_address, 8);
    /* Native code may make a buffer of any memory. The JDK does so with its file of modules. */
    if (!cleaner && !memory_room(&vm->anonymous, address))
        return;
    object->direct_address = address;
    object->direct_size = memory_get(vm->heap, buffer + objects->buffer_capacity, 4);
}
