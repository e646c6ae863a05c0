#include "agent/ledger/dictionary.h"

#include "wire/encode.h"
#include "wire/jdk_class.h"

#include <xxhash.h>

#define HASH_FUNCTION(key, size, hash) ((hash) = (unsigned)XXH3_64bits(key, size))
#define HASH_NONFATAL_OOM 1
#include <uthash.h>

enum {
    SLOTS = 1 << 17,
    FRAME_PARTS = 4,
    PAUSE_EVERY = 128,
    ENTRY_OVERHEAD = 40, /* malloc's header, the slot and a share of the hash buckets */
};

/* Followed in memory by its key: the text of a string, or a dictionary_key. */
struct entry {
    UT_hash_handle hh;
    uint32_t slot;
    uint32_t holders; /* tracked samples, and the entries that it is a part of */
    int32_t detail;   /* a frame's line; whether a stack is truncated */
    uint16_t part_count;
    uint16_t jdk_frames; /* innermost frames in the JDK; of a frame, 0 or 1 */
    uint32_t parts[];    /* slots: a frame's four strings, or a stack's frames */
};

/* In the order of the wire's types, each a part of the next. */
enum kind {
    STRINGS,
    FRAMES,
    STACKS,
    KINDS
};

struct dictionary {
    struct entry *tables[KINDS];
    size_t bytes, limit;
    struct wire_buffer *out;
    uint32_t cursor; /* no slot from 1 up to here is free */
    struct entry *slots[SLOTS];
    uint32_t reuses[SLOTS];
    uint64_t frame_ids[WIRE_DEPTH_MAX]; /* room to encode a stack in */
    struct {
        const struct entry *first[KINDS];
        size_t counts[KINDS];
        uint64_t frame_ids[WIRE_DEPTH_MAX];
    } marked; /* for the replay */
};

struct dictionary *dictionary_new(size_t limit_bytes, struct wire_buffer *out)
{
    struct dictionary *dictionary = calloc(1, sizeof *dictionary);
    if (dictionary) {
        dictionary->limit = limit_bytes;
        dictionary->out = out;
        dictionary->cursor = 1;
    }
    return dictionary;
}

void dictionary_free(struct dictionary *dictionary)
{
    if (!dictionary)
        return;
    for (int kind = 0; kind < KINDS; kind++)
        HASH_CLEAR(hh, dictionary->tables[kind]);
    for (size_t slot = 0; slot < SLOTS; slot++)
        free(dictionary->slots[slot]);
    free(dictionary);
}

uint64_t dictionary_id(const struct dictionary *dictionary, uint32_t slot)
{
    return (uint64_t)dictionary->reuses[slot] * SLOTS + slot;
}

bool dictionary_has(const struct dictionary *dictionary, uint64_t id)
{
    return dictionary->slots[id % SLOTS] && dictionary_id(dictionary, id % SLOTS) == id;
}

static uint64_t find(const struct dictionary *dictionary, enum kind kind, const void *key, size_t key_size)
{
    struct entry *entry = NULL;
    HASH_FIND(hh, dictionary->tables[kind], key, key_size, entry);
    return entry ? dictionary_id(dictionary, entry->slot) : 0;
}

uint64_t dictionary_find(const struct dictionary *dictionary, enum wire_type type, struct dictionary_key key)
{
    return find(dictionary, type == WIRE_FRAME ? FRAMES : STACKS, &key, sizeof key);
}

static void encode(const struct dictionary *dictionary, enum kind kind, const struct entry *entry, uint64_t *parts,
                   struct wire_buffer *out)
{
    uint64_t id = dictionary_id(dictionary, entry->slot);
    for (size_t i = 0; i < entry->part_count; i++)
        parts[i] = dictionary_id(dictionary, entry->parts[i]);
    struct wire_record record = {.type = WIRE_STRING + kind};
    if (kind == STRINGS)
        record.string = (struct wire_string){id, {entry->hh.key, entry->hh.keylen}};
    else if (kind == FRAMES)
        record.frame = (struct wire_frame){id, parts[0], parts[1], parts[2], parts[3], entry->detail};
    else
        record.stack = (struct wire_stack){id, entry->detail != 0, entry->part_count, parts};
    wire_encode(out, NULL, &record);
}

static size_t entry_size(size_t part_count, size_t key_size)
{
    return sizeof(struct entry) + part_count * sizeof(uint32_t) + key_size;
}

/* `model` has the new entry's detail, part_count and jdk_frames. */
static uint64_t define(struct dictionary *dictionary, enum kind kind, const void *key, size_t key_size,
                       const struct entry *model, const uint64_t *parts)
{
    while (dictionary->cursor < SLOTS && dictionary->slots[dictionary->cursor])
        dictionary->cursor++;
    size_t size = entry_size(model->part_count, key_size);
    bool fits = dictionary->cursor < SLOTS && dictionary->bytes + size + ENTRY_OVERHEAD <= dictionary->limit;
    struct entry *entry = fits ? malloc(size) : NULL;
    if (!entry)
        return 0;
    *entry = *model;
    entry->slot = dictionary->cursor;
    void *own_key = memcpy(entry->parts + entry->part_count, key, key_size);
    HASH_ADD_KEYPTR(hh, dictionary->tables[kind], own_key, key_size, entry);
    if (!entry->hh.tbl) {
        free(entry);
        return 0;
    }
    for (size_t i = 0; i < entry->part_count; i++)
        entry->parts[i] = dictionary_hold(dictionary, parts[i]);
    dictionary->slots[entry->slot] = entry;
    dictionary->bytes += size + ENTRY_OVERHEAD;
    encode(dictionary, kind, entry, dictionary->frame_ids, dictionary->out);
    return dictionary_id(dictionary, entry->slot);
}

uint64_t dictionary_add_string(struct dictionary *dictionary, const char *text)
{
    struct wire_text key = wire_text_of(text);
    if (key.length == 0)
        return 0;
    uint64_t id = find(dictionary, STRINGS, key.bytes, key.length);
    return id ? id : define(dictionary, STRINGS, key.bytes, key.length, &(struct entry){0}, NULL);
}

uint64_t dictionary_add_frame(struct dictionary *dictionary, struct dictionary_key key,
                              const struct dictionary_frame *frame)
{
    uint64_t id = find(dictionary, FRAMES, &key, sizeof key);
    if (id)
        return id;
    const char *texts[FRAME_PARTS] = {frame->class_name, frame->method, frame->signature, frame->file};
    uint64_t parts[FRAME_PARTS];
    for (size_t i = 0; i < FRAME_PARTS; i++) {
        parts[i] = dictionary_add_string(dictionary, texts[i]);
        if (!parts[i] && texts[i] && *texts[i])
            return 0;
    }
    struct entry model = {.detail = frame->line,
                          .part_count = FRAME_PARTS,
                          .jdk_frames = frame->class_name && wire_is_jdk_class(frame->class_name)};
    return define(dictionary, FRAMES, &key, sizeof key, &model, parts);
}

uint64_t dictionary_add_stack(struct dictionary *dictionary, struct dictionary_key key, const struct wire_stack *stack)
{
    uint64_t id = find(dictionary, STACKS, &key, sizeof key);
    if (id)
        return id;
    struct entry model = {.detail = stack->truncated, .part_count = (uint16_t)stack->depth};
    for (size_t i = 0; i < stack->depth; i++) {
        if (!dictionary_has(dictionary, stack->frames[i]))
            return 0;
        if (model.jdk_frames == i && dictionary_jdk_frames(dictionary, stack->frames[i]))
            model.jdk_frames++;
    }
    return define(dictionary, STACKS, &key, sizeof key, &model, stack->frames);
}

size_t dictionary_jdk_frames(const struct dictionary *dictionary, uint64_t stack)
{
    return dictionary_has(dictionary, stack) ? dictionary->slots[stack % SLOTS]->jdk_frames : 0;
}

uint32_t dictionary_hold(struct dictionary *dictionary, uint64_t id)
{
    if (!dictionary_has(dictionary, id))
        return 0;
    dictionary->slots[id % SLOTS]->holders++;
    return id % SLOTS;
}

void dictionary_release(struct dictionary *dictionary, uint32_t slot)
{
    if (slot != 0)
        dictionary->slots[slot]->holders--;
}

static void forget_one(struct dictionary *dictionary, enum kind kind, struct entry *entry)
{
    for (size_t i = 0; i < entry->part_count; i++)
        dictionary_release(dictionary, entry->parts[i]);
    dictionary->slots[entry->slot] = NULL;
    dictionary->reuses[entry->slot]++;
    dictionary->bytes -= entry_size(entry->part_count, entry->hh.keylen) + ENTRY_OVERHEAD;
    HASH_DEL(dictionary->tables[kind], entry); // NOLINT(clang-analyzer-unix.Malloc): it misreads uthash's list
    free(entry);
}

void dictionary_forget(struct dictionary *dictionary, void (*pause)(void *context), void *context)
{
    size_t seen = 0;
    for (int kind = STACKS; kind >= STRINGS; kind--) {
        struct entry *entry = NULL;
        struct entry *next = NULL;
        HASH_ITER (hh, dictionary->tables[kind], entry, next) {
            if (entry->holders == 0)
                forget_one(dictionary, kind, entry);
            if (++seen % PAUSE_EVERY == 0)
                pause(context);
        }
    }
    dictionary->cursor = 1;
}

void dictionary_mark(struct dictionary *dictionary)
{
    for (int kind = STRINGS; kind < KINDS; kind++) {
        dictionary->marked.first[kind] = dictionary->tables[kind];
        dictionary->marked.counts[kind] = HASH_COUNT(dictionary->tables[kind]);
    }
}

/* The link of the last entry is never read: another thread may be setting it. */
void dictionary_replay(struct dictionary *dictionary, struct wire_buffer *out)
{
    for (int kind = STRINGS; kind < KINDS; kind++) {
        const struct entry *entry = NULL;
        for (size_t i = 0; i < dictionary->marked.counts[kind]; i++) {
            entry = entry ? entry->hh.next : dictionary->marked.first[kind];
            encode(dictionary, kind, entry, dictionary->marked.frame_ids, out);
        }
    }
}

size_t dictionary_bytes(const struct dictionary *dictionary)
{
    return dictionary->bytes;
}
