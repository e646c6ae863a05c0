#include "profile/model/memory_parts.h"

#include <string.h>

#define PART(fact, key, name)                                                                                          \
    {                                                                                                                  \
        offsetof(struct jvm_info, fact), key, name                                                                     \
    }

static const struct {
    size_t offset;
    const char *key, *name;
} parts[MEMORY_PARTS] = {
    [MEMORY_HEAP] = PART(heap_resident_bytes, "heap", "the Java heap"),
    [MEMORY_DIRECT] = PART(direct_bytes, "direct", "direct buffers"),
    [MEMORY_METASPACE] = PART(metaspace_bytes, "metaspace", "metaspace"),
    [MEMORY_CODE] = PART(code_cache_bytes, "code_cache", "compiled code"),
    [MEMORY_STACKS] = PART(stack_bytes, "stacks", "thread stacks"),
    [MEMORY_MALLOC] = PART(malloc_bytes, "malloc", "malloc in use"),
    [MEMORY_MALLOC_FREE] = PART(malloc_free_bytes, "malloc_free", "freed, but kept by malloc"),
    [MEMORY_FILES] = PART(files_resident_bytes, "files", "libraries and mapped files"),
    [MEMORY_OTHER] = PART(unexplained_resident_bytes, "other", "unexplained"),
    [MEMORY_MAPPED] = PART(mapped_bytes, "mapped", "mapped buffers"),
    [MEMORY_CLASSES] = PART(classes, "classes", "classes"),
    [MEMORY_LOADERS] = PART(class_loaders, "class_loaders", "class loaders"),
    [MEMORY_THREADS] = PART(thread_count, "threads", "threads"),
    [MEMORY_AGENT] = PART(agent_bytes, "agent", "the agent"),
    [MEMORY_OLD_COLLECTIONS] = PART(old_collections, "old_collections", "old collections"),
    [MEMORY_TIME] = PART(memory_ms, "time", "time"),
};

struct memory_parts memory_parts_of(const struct jvm_info *facts)
{
    struct memory_parts values;
    for (size_t i = 0; i < MEMORY_PARTS; i++)
        memcpy(&values.of[i], (const char *)facts + parts[i].offset, sizeof values.of[i]);
    return values;
}

const char *memory_parts_key(enum memory_part part)
{
    return parts[part].key;
}

const char *memory_parts_name(enum memory_part part)
{
    return parts[part].name;
}

enum memory_part memory_parts_find(const char *key)
{
    enum memory_part part = 0;
    while (part < MEMORY_PARTS && strcmp(parts[part].key, key) != 0)
        part++;
    return part;
}
