#include "agent/census/labels.h"

#include "wire/records.h"

#include <string.h>
#include <xxhash.h>

/* Both tables go by a hash of 64 bits alone. Among a million names, two are taken for one in 1 of 30 million cases. */
static uint64_t key_of(const void *bytes, size_t size)
{
    uint64_t hash = XXH3_64bits(bytes, size);
    return hash ? hash : 1;
}

uint32_t labels_add_text(struct labels *labels, const char *text)
{
    size_t length = strnlen(text, WIRE_TEXT_MAX);
    uint64_t key = key_of(text, length);
    uint32_t id = map_get(&labels->texts_by_hash, key);
    if (id || length == 0)
        return id;
    size_t start = labels->characters.count;
    char *copy = pool_add(&labels->characters, length + 1, 1);
    uint32_t *entry = copy ? pool_add(&labels->starts, 1, sizeof *entry) : NULL;
    if (!entry || !map_put(&labels->texts_by_hash, key, (uint32_t)labels->starts.count)) {
        labels->failed = true;
        return 0;
    }
    memcpy(copy, text, length);
    *entry = (uint32_t)start;
    return (uint32_t)labels->starts.count;
}

const char *labels_text(const struct labels *labels, uint32_t id)
{
    return id ? (const char *)labels->characters.items + ((const uint32_t *)labels->starts.items)[id - 1] : "";
}

uint32_t labels_add(struct labels *labels, struct label label)
{
    const uint32_t parts[] = {label.text, label.thread, (uint32_t)(label.kind << 16 | label.tier << 8 | label.flags)};
    uint64_t key = key_of(parts, sizeof parts);
    uint32_t id = map_get(&labels->labels_by_hash, key);
    if (id)
        return id;
    struct label *entry = pool_add(&labels->labels, 1, sizeof *entry);
    if (!entry || !map_put(&labels->labels_by_hash, key, (uint32_t)labels->labels.count)) {
        labels->failed = true;
        return 0;
    }
    *entry = label;
    return (uint32_t)labels->labels.count;
}

size_t labels_resident(const struct labels *labels)
{
    return pool_resident(&labels->characters) + pool_resident(&labels->starts) + pool_resident(&labels->labels) +
           pool_resident(&labels->texts_by_hash.slots) + pool_resident(&labels->labels_by_hash.slots);
}

void labels_release(struct labels *labels)
{
    pool_release(&labels->characters);
    pool_release(&labels->starts);
    pool_release(&labels->labels);
    map_release(&labels->texts_by_hash);
    map_release(&labels->labels_by_hash);
}
