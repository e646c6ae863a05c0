#include "agent/layout/offsets.h"

#include "agent/base/hotspot.h"

#include <stddef.h>
#include <stdio.h>
#include <string.h>

enum {
    SPELLINGS_MAX = 3
};

#define AT(member) offsetof(struct offsets, member)

/* Each with the names that it has had, the newest first. */
static const struct wanted {
    size_t member;
    const char *names[SPELLINGS_MAX];
} wanted[] = {
    {AT(klass_helper), {"Klass::_layout_helper"}},
    {AT(klass_name), {"Klass::_name"}},
    {AT(klass_super), {"Klass::_super"}},
    {AT(klass_mirror), {"Klass::_java_mirror"}},
    {AT(klass_next), {"Klass::_next_link"}},
    {AT(klass_loader_data), {"Klass::_class_loader_data"}},
    {AT(klass_constants), {"InstanceKlass::_constants"}},
    {AT(klass_fields), {"InstanceKlass::_fieldinfo_stream", "InstanceKlass::_fields"}},
    {AT(klass_static_references), {"InstanceKlass::_static_oop_field_count"}},
    {AT(constants_holder), {"ConstantPool::_pool_holder"}},
    {AT(constants_cache), {"ConstantPool::_cache"}},
    {AT(constants_klasses), {"ConstantPool::_resolved_klasses"}},
    {AT(cache_references), {"ConstantPoolCache::_resolved_references"}},
    {AT(symbol_length), {"Symbol::_length"}},
    {AT(symbol_body), {"Symbol::_body"}},
    {AT(the_vm_symbols), {"Symbol::_vm_symbols[0]", "vmSymbols::_symbols[0]"}},
    {AT(method_body), {"Method::_constMethod"}},
    {AT(body_constants), {"ConstMethod::_constants"}},
    {AT(body_name), {"ConstMethod::_name_index"}},
    {AT(the_first_loader_data), {"ClassLoaderDataGraph::_head"}},
    {AT(data_next), {"ClassLoaderData::_next"}},
    {AT(data_loader), {"ClassLoaderData::_class_loader"}},
    {AT(data_klasses), {"ClassLoaderData::_klasses"}},
    {AT(data_of_one_class), {"ClassLoaderData::_has_class_mirror_holder", "ClassLoaderData::_is_anonymous"}},
    {AT(the_mirror_klass), {"java_lang_Class::_klass_offset"}},
    {AT(the_mirror_size), {"java_lang_Class::_oop_size_offset"}},
    {AT(the_heap), {"Universe::_collectedHeap"}},
    {AT(heap_reserved), {"CollectedHeap::_reserved"}},
    {AT(region_start), {"MemRegion::_start"}},
    {AT(region_words), {"MemRegion::_word_size"}},
    {AT(the_oop_base), {"CompressedOops::_base", "CompressedOops::_narrow_oop._base", "Universe::_narrow_oop._base"}},
    {AT(the_oop_shift),
     {"CompressedOops::_shift", "CompressedOops::_narrow_oop._shift", "Universe::_narrow_oop._shift"}},
    {AT(the_klass_base),
     {"CompressedKlassPointers::_base", "CompressedKlassPointers::_narrow_klass._base",
      "Universe::_narrow_klass._base"}},
    {AT(the_klass_shift),
     {"CompressedKlassPointers::_shift", "CompressedKlassPointers::_narrow_klass._shift",
      "Universe::_narrow_klass._shift"}},
    {AT(the_threads), {"ThreadsSMRSupport::_java_thread_list", "Threads::_thread_list"}},
    {AT(thread_object), {"JavaThread::_threadObj"}},
    {AT(thread_anchor), {"JavaThread::_anchor"}},
    {AT(anchor_sp), {"JavaFrameAnchor::_last_Java_sp"}},
    {AT(thread_stack_base), {"JavaThread::_stack_base"}},
};

static struct hotspot_field field_named(const char *name)
{
    char class[64];
    size_t length = strcspn(name, ":");
    snprintf(class, sizeof class, "%.*s", (int)length, name);
    return hotspot_field(class, name + length + strlen("::"));
}

uint64_t offsets_of(const char *name)
{
    struct hotspot_field field = field_named(name);
    return field.address ? (uintptr_t)field.address : field.offset;
}

const char *offsets_find(struct offsets *offsets)
{
    for (const struct wanted *each = wanted; each < wanted + sizeof wanted / sizeof wanted[0]; each++) {
        size_t i = 0;
        while (i < SPELLINGS_MAX && each->names[i] && !field_named(each->names[i]).found)
            i++;
        if (i == SPELLINGS_MAX || !each->names[i])
            return each->names[0];
        uint64_t value = offsets_of(each->names[i]);
        memcpy((char *)offsets + each->member, &value, sizeof value);
    }
    offsets->constants_size = hotspot_size("ConstantPool");
    offsets->thread_next = offsets_of("JavaThread::_next");
    offsets->list_length = offsets_of("ThreadsList::_length");
    offsets->list_threads = offsets_of("ThreadsList::_threads");
    offsets->the_archive_start = offsets_of("MetaspaceObj::_shared_metaspace_base");
    offsets->the_archive_end = offsets_of("MetaspaceObj::_shared_metaspace_top");
    offsets->field_stream = field_named("InstanceKlass::_fieldinfo_stream").found;
    const char *type = field_named("JavaThread::_threadObj").type;
    offsets->thread_handle = type && strcmp(type, "OopHandle") == 0;
    return NULL;
}
