#include "profile/model/symtab.h"

#include "profile/util/memory.h"
#include "profile/util/text.h"

#include <stdlib.h>
#include <string.h>

struct symtab symtab_open(void)
{
    struct symtab symtab = {0};
    symtab_add_string(&symtab, "", 0);
    symtab_add_stack(&symtab, (struct symtab_stack){0});
    return symtab;
}

void symtab_close(struct symtab *symtab)
{
    intern_clear(&symtab->strings);
    intern_clear(&symtab->frames);
    intern_clear(&symtab->stacks);
}

size_t symtab_measure(const struct symtab *symtab)
{
    return symtab->strings.bytes + symtab->frames.bytes + symtab->stacks.bytes;
}

uint32_t symtab_add_string(struct symtab *symtab, const char *bytes, size_t length)
{
    char clean[SYMTAB_TEXT_MAX + 1];
    return intern_add(&symtab->strings, clean, text_clean(clean, sizeof clean, bytes, length));
}

uint32_t symtab_add_frame(struct symtab *symtab, struct symtab_frame frame)
{
    return intern_add(&symtab->frames, &frame, sizeof frame);
}

/* A stack's key is its frames, and then its `truncated` as one more word. The caller frees it. */
static uint32_t *key_of(struct symtab_stack stack, size_t *size)
{
    uint32_t *key = memory_new((size_t)stack.depth + 1, sizeof *key);
    if (stack.depth > 0)
        memcpy(key, stack.frames, stack.depth * sizeof *key);
    key[stack.depth] = stack.truncated;
    *size = ((size_t)stack.depth + 1) * sizeof *key;
    return key;
}

uint32_t symtab_add_stack(struct symtab *symtab, struct symtab_stack stack)
{
    size_t size = 0;
    uint32_t *key = key_of(stack, &size);
    uint32_t id = intern_add(&symtab->stacks, key, size);
    free(key);
    return id;
}

const char *symtab_string(const struct symtab *symtab, uint32_t id)
{
    return intern_key(&symtab->strings, id);
}

const struct symtab_frame *symtab_frame(const struct symtab *symtab, uint32_t id)
{
    return intern_key(&symtab->frames, id);
}

struct symtab_stack symtab_stack(const struct symtab *symtab, uint32_t id)
{
    const uint32_t *key = intern_key(&symtab->stacks, id);
    uint32_t depth = (uint32_t)(intern_size(&symtab->stacks, id) / sizeof *key) - 1;
    return (struct symtab_stack){.frames = key, .depth = depth, .truncated = key[depth] != 0};
}

static uint32_t find(const struct intern *set, const void *key, size_t size)
{
    uint32_t id = 0;
    return intern_find(set, key, size, &id) ? id : SYMTAB_ABSENT;
}

uint32_t symtab_find_string(const struct symtab *symtab, const char *text)
{
    return find(&symtab->strings, text, strlen(text));
}

static uint32_t *match_frames(const struct symtab *from, const struct symtab *to)
{
    uint32_t *ids = memory_new(from->frames.count, sizeof *ids);
    for (uint32_t id = 0; id < from->frames.count; id++) {
        struct symtab_frame frame = *symtab_frame(from, id);
        uint32_t *texts[] = {&frame.class_name, &frame.method, &frame.signature, &frame.file};
        for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
            *texts[i] = symtab_find_string(to, symtab_string(from, *texts[i]));
        ids[id] = find(&to->frames, &frame, sizeof frame);
    }
    return ids;
}

uint32_t *symtab_match_stacks(const struct symtab *from, const struct symtab *to)
{
    uint32_t *frames = match_frames(from, to);
    uint32_t *ids = memory_new(from->stacks.count, sizeof *ids);
    for (uint32_t id = 0; id < from->stacks.count; id++) {
        struct symtab_stack stack = symtab_stack(from, id);
        size_t size = 0;
        uint32_t *key = key_of(stack, &size);
        for (uint32_t i = 0; i < stack.depth; i++)
            key[i] = frames[key[i]];
        ids[id] = find(&to->stacks, key, size);
        free(key);
    }
    free(frames);
    return ids;
}

struct symtab_copy symtab_copy_open(const struct symtab *from, struct symtab *to)
{
    return (struct symtab_copy){
        .from = from,
        .to = to,
        .strings = memory_new(from->strings.count, sizeof(uint32_t)),
        .frames = memory_new(from->frames.count, sizeof(uint32_t)),
        .stacks = memory_new(from->stacks.count, sizeof(uint32_t)),
    };
}

void symtab_copy_close(struct symtab_copy *copy)
{
    free(copy->strings);
    free(copy->frames);
    free(copy->stacks);
}

uint32_t symtab_copy_string(struct symtab_copy *copy, uint32_t id)
{
    if (!copy->strings[id]) {
        const char *string = symtab_string(copy->from, id);
        copy->strings[id] = 1 + symtab_add_string(copy->to, string, strlen(string));
    }
    return copy->strings[id] - 1;
}

uint32_t symtab_copy_frame(struct symtab_copy *copy, uint32_t id)
{
    if (!copy->frames[id]) {
        struct symtab_frame frame = *symtab_frame(copy->from, id);
        frame.class_name = symtab_copy_string(copy, frame.class_name);
        frame.method = symtab_copy_string(copy, frame.method);
        frame.signature = symtab_copy_string(copy, frame.signature);
        frame.file = symtab_copy_string(copy, frame.file);
        copy->frames[id] = 1 + symtab_add_frame(copy->to, frame);
    }
    return copy->frames[id] - 1;
}

uint32_t symtab_copy_stack(struct symtab_copy *copy, uint32_t id)
{
    if (!copy->stacks[id]) {
        struct symtab_stack stack = symtab_stack(copy->from, id);
        uint32_t *frames = memory_new(stack.depth, sizeof *frames);
        for (uint32_t i = 0; i < stack.depth; i++)
            frames[i] = symtab_copy_frame(copy, stack.frames[i]);
        stack.frames = frames;
        copy->stacks[id] = 1 + symtab_add_stack(copy->to, stack);
        free(frames);
    }
    return copy->stacks[id] - 1;
}
