#include "agent/layout/klass.h"

#include <stdio.h>

enum {
    SUPERS_MAX = 1024, /* against a ring of bad pointers */
    ACC_STATIC = 0x8,

    /* HotSpot's arrays start with an int for their length. */
    NUMBERS_START = 4,
    POINTERS_START = 8,

    /*
     * In the array, a field is six numbers of 16 bits: its access flags, name, signature and initial value, and two
     * halves of its offset, which is shifted. One more number for each generic field follows after the last field.
     */
    ARRAY_FIELD_SIZE = 12,
    ARRAY_OFFSET_SHIFT = 2,
    ARRAY_INJECTED = 0x400,
    ARRAY_GENERIC = 0x800,

    /*
     * The stream starts with two counts. A field is its name, signature, offset, access flags and these flags, and one
     * more number for each optional flag that is set.
     */
    STREAM_INJECTED = 0x2,
    STREAM_OPTIONAL = 0x1 | 0x4 | 0x10,
    /* A number has up to five bytes, each stored plus 1 and worth 64 times the one before. A low one is its last. */
    STREAM_BYTES_MAX = 5,
    STREAM_LOW = 191,
};

static const char ACCESSORS[] = "jdk.internal.reflect.Generated";

static struct klass_symbol symbol_at(const struct vm *vm, uintptr_t symbol)
{
    size_t length = memory_get(vm->memory, symbol + vm->at.symbol_length, 2);
    uintptr_t body = symbol + vm->at.symbol_body;
    if (length == 0 || memory_room(vm->memory, body) < length)
        return (struct klass_symbol){"", 0};
    return (struct klass_symbol){memory_pointer(body), length};
}

static struct klass_symbol constant_symbol(const struct vm *vm, uintptr_t constants, uint64_t index)
{
    return symbol_at(vm, vm_word(vm, constants + vm->at.constants_size + index * 8));
}

bool klass_symbol_is(struct klass_symbol symbol, const char *text)
{
    return strlen(text) == symbol.length && memcmp(symbol.text, text, symbol.length) == 0;
}

struct klass_symbol klass_symbol(const struct vm *vm, uintptr_t klass)
{
    return symbol_at(vm, vm_word(vm, klass + vm->at.klass_name));
}

void klass_name(const struct vm *vm, uintptr_t klass, char name[NAMES_SIZE])
{
    struct klass_symbol symbol = klass_symbol(vm, klass);
    char signature[NAMES_SIZE];
    snprintf(signature, sizeof signature, "%s%.*s", symbol.text[0] == '[' ? "" : "L", (int)symbol.length, symbol.text);
    char *hidden = strstr(signature, "+0x");
    if (hidden)
        *hidden = '.';
    names_class(name, signature);
    /* Reflection numbers its accessors, and there may be thousands. */
    if (strncmp(name, ACCESSORS, strlen(ACCESSORS)) == 0)
        name[strcspn(name, "0123456789")] = '\0';
}

void klass_member_name(const struct vm *vm, uintptr_t klass, struct klass_symbol member, char name[NAMES_SIZE])
{
    klass_name(vm, klass, name);
    size_t length = strlen(name);
    snprintf(name + length, NAMES_SIZE - length, ".%.*s", (int)member.length, member.text);
    names_to_utf8(name + length);
}

int32_t klass_helper(const struct vm *vm, uintptr_t klass)
{
    return (int32_t)memory_get(vm->memory, klass + vm->at.klass_helper, 4);
}

uintptr_t klass_super(const struct vm *vm, uintptr_t klass)
{
    return vm_word(vm, klass + vm->at.klass_super);
}

bool klass_extends(const struct vm *vm, uintptr_t klass, const char *name)
{
    for (int depth = 0; klass && depth < SUPERS_MAX; depth++, klass = klass_super(vm, klass)) {
        if (klass_symbol_is(klass_symbol(vm, klass), name))
            return true;
    }
    return false;
}

uintptr_t klass_mirror(const struct vm *vm, uintptr_t klass)
{
    uintptr_t mirror = vm_handle(vm, vm_word(vm, klass + vm->at.klass_mirror));
    return vm_word(vm, mirror + vm->mirror_klass) == klass ? mirror : 0;
}

static uintptr_t constants_of(const struct vm *vm, uintptr_t klass)
{
    return klass_helper(vm, klass) > 0 ? vm_word(vm, klass + vm->at.klass_constants) : 0;
}

uintptr_t klass_references(const struct vm *vm, uintptr_t klass)
{
    uintptr_t cache = vm_word(vm, constants_of(vm, klass) + vm->at.constants_cache);
    return vm_handle(vm, vm_word(vm, cache + vm->at.cache_references));
}

uintptr_t klass_resolved(const struct vm *vm, uintptr_t klass, uint32_t *count)
{
    uintptr_t array = vm_word(vm, constants_of(vm, klass) + vm->at.constants_klasses);
    *count = (uint16_t)memory_get(vm->memory, array, 4);
    return array + POINTERS_START;
}

uintptr_t klass_of_method(const struct vm *vm, uintptr_t method, struct klass_symbol *name)
{
    uintptr_t body = vm_word(vm, method + vm->at.method_body), constants = vm_word(vm, body + vm->at.body_constants);
    *name = constant_symbol(vm, constants, memory_get(vm->memory, body + vm->at.body_name, 2));
    return vm_word(vm, constants + vm->at.constants_holder);
}

static uint32_t next_number(struct klass_fields *fields)
{
    uint32_t number = 0;
    for (unsigned i = 0; i < STREAM_BYTES_MAX && fields->at < fields->end; i++) {
        uint32_t byte = (uint32_t)memory_peek(fields->at++, 1) - 1;
        number += byte << 6 * i;
        if (byte < STREAM_LOW)
            break;
    }
    return number;
}

struct klass_fields klass_fields(const struct vm *vm, uintptr_t klass)
{
    struct klass_fields fields = {.vm = vm, .constants = constants_of(vm, klass)};
    uintptr_t array = fields.constants ? vm_word(vm, klass + vm->at.klass_fields) : 0;
    uint64_t size = memory_get(vm->memory, array, 4) * (vm->at.field_stream ? 1 : 2);
    if (memory_room(vm->memory, array) < NUMBERS_START + size)
        return fields;
    fields.at = array + NUMBERS_START;
    fields.end = fields.at + size;
    if (vm->at.field_stream) {
        next_number(&fields);
        next_number(&fields);
    }
    return fields;
}

/* The names of a field that HotSpot has added are among its own symbols, and not in the class's constant pool. */
static struct klass_symbol field_symbol(const struct klass_fields *fields, uint64_t index, bool injected)
{
    const struct vm *vm = fields->vm;
    return injected ? symbol_at(vm, vm_word(vm, vm->at.the_vm_symbols + index * 8))
                    : constant_symbol(vm, fields->constants, index);
}

bool klass_next_field(struct klass_fields *fields)
{
    uint64_t name = 0, signature = 0, access = 0;
    bool injected = false;
    if (fields->vm->at.field_stream) {
        if (fields->at + 1 >= fields->end) /* a zero ends it */
            return false;
        name = next_number(fields);
        signature = next_number(fields);
        fields->offset = next_number(fields);
        access = next_number(fields);
        uint32_t flags = next_number(fields);
        injected = flags & STREAM_INJECTED;
        for (flags &= STREAM_OPTIONAL; flags; flags &= flags - 1)
            next_number(fields);
    } else {
        uintptr_t at = fields->at;
        if (at + ARRAY_FIELD_SIZE > fields->end)
            return false;
        access = memory_peek(at, 2);
        name = memory_peek(at + 2, 2);
        signature = memory_peek(at + 4, 2);
        fields->offset = (uint32_t)(memory_peek(at + 8, 2) | memory_peek(at + 10, 2) << 16) >> ARRAY_OFFSET_SHIFT;
        injected = access & ARRAY_INJECTED;
        fields->at += ARRAY_FIELD_SIZE;
        fields->end -= access & ARRAY_GENERIC ? 2 : 0;
    }
    fields->name = field_symbol(fields, name, injected);
    fields->signature = field_symbol(fields, signature, injected);
    fields->is_static = access & ACC_STATIC;
    fields->is_reference = fields->signature.text[0] == 'L' || fields->signature.text[0] == '[';
    return true;
}

uint32_t klass_static_references(const struct vm *vm, uintptr_t klass)
{
    if (klass_helper(vm, klass) <= 0)
        return 0;
    return (uint32_t)memory_get(vm->memory, klass + vm->at.klass_static_references, 2);
}

uint32_t klass_field_offset(const struct vm *vm, uintptr_t klass, const char *name)
{
    for (int depth = 0; klass && depth < SUPERS_MAX; depth++, klass = klass_super(vm, klass)) {
        for (struct klass_fields fields = klass_fields(vm, klass); klass_next_field(&fields);) {
            if (!fields.is_static && klass_symbol_is(fields.name, name))
                return fields.offset;
        }
    }
    return 0;
}
