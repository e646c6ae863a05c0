#include "agent/layout/roots.h"

#include "agent/layout/frames.h"
#include "wire/jdk_class.h"

struct maker {
    struct reader *reader;
    struct pool *roots;
    struct map claimed;
    uint32_t jvm; /* a label */
    bool failed;
};

static void add(struct maker *maker, uintptr_t target, uint32_t label, bool claims)
{
    if (!target)
        return;
    struct heap_root *root = pool_add(maker->roots, 1, sizeof *root);
    if (root)
        *root = (struct heap_root){target, label, claims};
    maker->failed |= !root || (claims && !map_put(&maker->claimed, target, 1));
}

static uint32_t root_label(struct maker *maker, enum wire_link_kind kind, enum label_tier tier, uint32_t text)
{
    return labels_add(&maker->reader->labels,
                      (struct label){.text = text, .kind = (uint8_t)kind, .tier = (uint8_t)tier, .flags = LABEL_ROOT});
}

static bool is_variable(const struct roots_report *report)
{
    return report->kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL || report->kind == JVMTI_HEAP_REFERENCE_JNI_LOCAL;
}

/* A frame also holds its class, its JNI references and the constants of compiled code. Those are not `declared`. */
static uint32_t variable_label(struct maker *maker, uintptr_t method, uint32_t thread, bool declared)
{
    struct reader *reader = maker->reader;
    struct klass_symbol symbol;
    char name[NAMES_SIZE] = "";
    uintptr_t klass = klass_of_method(&reader->vm, method, &symbol);
    if (classes_find(&reader->classes, klass))
        klass_member_name(&reader->vm, klass, symbol, name);
    bool own = *name && !wire_is_jdk_class(name);
    bool lasts = klass_symbol_is(symbol, "main") || klass_symbol_is(symbol, "run") || klass_symbol_is(symbol, "call");
    return labels_add(&reader->labels,
                      (struct label){.text = labels_add_text(&reader->labels, name),
                                     .thread = thread,
                                     .kind = WIRE_LINK_LOCAL,
                                     .tier = declared && own && lasts ? TIER_LASTING_LOCAL : TIER_LOCAL,
                                     .flags = LABEL_ROOT});
}

static void note_running(struct reader *reader, uintptr_t method)
{
    struct klass_symbol name;
    classes_note_running(&reader->classes, &reader->vm, klass_of_method(&reader->vm, method, &name));
}

/* Those of a class that can be unloaded are no roots, but they may still name a key. */
static void add_statics(struct maker *maker, uintptr_t klass, uintptr_t mirror, bool permanent)
{
    struct reader *reader = maker->reader;
    if (klass_static_references(&reader->vm, klass) == 0)
        return;
    for (struct klass_fields each = klass_fields(&reader->vm, klass); klass_next_field(&each);) {
        uintptr_t target = each.is_static && each.is_reference ? vm_field(&reader->vm, mirror, each.offset) : 0;
        enum rules_role role = types_role(&reader->types, target);
        bool is_key = role == ROLE_THREAD_LOCAL || role == ROLE_CLASS_VALUE;
        if (!target || (!permanent && !is_key))
            continue;
        uint32_t label = rules_static(&reader->labels, klass, &each, permanent);
        if (permanent)
            add(maker, target, label, false);
        if (is_key) {
            keys_want(&reader->keys, target);
            keys_offer(&reader->keys, &reader->labels, target, label);
        }
    }
}

/* The oldest first, since a class that is loaded early is more often the one that owns what several share. */
static void add_classes(struct maker *maker)
{
    struct reader *reader = maker->reader;
    for (size_t i = reader->classes.classes.count; i-- > 0;) {
        const struct classes_class *class = classes_at(&reader->classes, i);
        const struct classes_loader *loader = classes_loader_of(&reader->classes, class);
        if (loader->permanent && i == loader->first)
            add(maker, loader->object, maker->jvm, true);
        uintptr_t mirror = klass_mirror(&reader->vm, class->klass);
        if (!mirror)
            continue;
        add_statics(maker, class->klass, mirror, loader->permanent);
        if (!loader->permanent)
            continue;
        add(maker, mirror, maker->jvm, true);
        uintptr_t references = klass_references(&reader->vm, class->klass);
        if (references)
            add(maker, references, rules_call_sites(&reader->vm, &reader->labels, class->klass, true), true);
    }
}

static void want_thread_locals(struct reader *reader, uintptr_t thread)
{
    const struct vm *vm = &reader->vm;
    const struct objects *objects = &reader->objects;
    for (size_t i = 0; i < sizeof objects->thread_locals / sizeof objects->thread_locals[0]; i++) {
        uintptr_t table = vm_field(vm, vm_field(vm, thread, objects->thread_locals[i]), objects->map_table);
        uint64_t length = 0;
        for (uintptr_t slot = objects_elements(vm, table, &length); length > 0; length--, slot += vm->reference_size)
            keys_want(&reader->keys, vm_field(vm, vm_load(vm, slot), objects->referent));
    }
}

static bool is_primitive_class(struct reader *reader, uintptr_t object)
{
    return types_role(&reader->types, object) == ROLE_MIRROR && !vm_word(&reader->vm, object + reader->vm.mirror_klass);
}

static void add_reports(struct maker *maker, const struct pool *reports, uintptr_t own_thread)
{
    struct reader *reader = maker->reader;
    const struct roots_report *first = reports->items, *end = first + reports->count;
    uintptr_t thread = 0;
    uint32_t thread_name = 0;
    for (const struct roots_report *report = first; report < end; report++) {
        if (is_variable(report)) {
            bool declared = report->kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL;
            uintptr_t method = vm_word(&reader->vm, report->method_id);
            if (thread != own_thread && !map_get(&maker->claimed, report->object))
                add(maker, report->object, variable_label(maker, method, thread_name, declared), false);
        } else if (report->kind == JVMTI_HEAP_REFERENCE_THREAD ||
                   (report + 1 < end && is_variable(report + 1) &&
                    types_role(&reader->types, report->object) == ROLE_THREAD)) {
            /* A virtual thread that is running has no kind of its own. */
            thread = report->object;
            thread_name = objects_thread_name(&reader->objects, &reader->labels, thread);
            add(maker, thread, root_label(maker, WIRE_LINK_THREAD, TIER_THREAD, thread_name), true);
            want_thread_locals(reader, thread);
        }
    }
    uint32_t global = root_label(maker, WIRE_LINK_JNI_GLOBAL, TIER_JVM, 0);
    for (const struct roots_report *report = first; report < end; report++) {
        if (is_variable(report) || map_get(&maker->claimed, report->object))
            continue;
        if (is_primitive_class(reader, report->object))
            add(maker, report->object, maker->jvm, true);
        else
            add(maker, report->object, report->kind == JVMTI_HEAP_REFERENCE_JNI_GLOBAL ? global : maker->jvm, false);
    }
}

bool roots_make(struct pool *roots, struct reader *reader, const struct pool *reports, uintptr_t own_thread)
{
    struct maker maker = {.reader = reader, .roots = roots};
    struct pool found = {0};
    maker.failed = !frames_find(&reader->vm, &reader->classes, &found);
    const struct frame *frames = found.items;
    for (size_t i = 0; i < found.count; i++)
        note_running(reader, frames[i].method);
    for (size_t i = 0; i < reports->count; i++)
        note_running(reader, vm_word(&reader->vm, ((const struct roots_report *)reports->items)[i].method_id));

    maker.jvm = root_label(&maker, WIRE_LINK_JVM, TIER_JVM, 0);
    add_classes(&maker);
    add_reports(&maker, reports, own_thread);
    for (size_t i = 0; i < found.count; i++) {
        if (map_get(&maker.claimed, frames[i].mirror))
            continue;
        uint32_t thread = objects_thread_name(&reader->objects, &reader->labels, frames[i].thread);
        add(&maker, frames[i].mirror, variable_label(&maker, frames[i].method, thread, false), false);
    }
    pool_release(&found);
    map_release(&maker.claimed);
    return !maker.failed && !reader->labels.failed;
}
