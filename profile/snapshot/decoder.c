#include "profile/snapshot/decoder.h"

#include "profile/model/site.h"
#include "profile/util/memory.h"
#include "wire/records.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Names and traces enter the symtab on first use. Until then their id in it is 0, like that of the empty one. */
struct decoder_name {
    size_t offset;
    uint32_t length;
    uint32_t string;
};

struct decoder_trace {
    size_t offset;
    uint32_t depth;
    uint32_t stacks[2]; /* whole, and truncated */
};

void decoder_release(struct decoder *in)
{
    free(in->text);
    free(in->names);
    free(in->classes);
    free(in->traces);
    free(in->frames.items);
    free(in->trace_frames.items);
}

static bool is_defined(struct decoder *in, uint64_t id, size_t count)
{
    return hprof_require(in->reader, id >= 1 && id <= count, "an id is used that nothing defines");
}

static bool is_next(struct decoder *in, uint64_t id, size_t count)
{
    return hprof_require(in->reader, id == count + 1 && id < UINT32_MAX, "an id is out of sequence");
}

static void push_word(struct decoder_words *words, uint32_t word)
{
    words->items = memory_grow(words->items, &words->capacity, words->count + 1, sizeof word);
    words->items[words->count++] = word;
}

void decoder_add_name(struct decoder *in, const char *bytes, size_t length)
{
    in->names = memory_grow(in->names, &in->name_capacity, in->name_count + 1, sizeof *in->names);
    in->names[in->name_count++] = (struct decoder_name){.offset = in->text_size, .length = (uint32_t)length};
    in->text = memory_grow(in->text, &in->text_capacity, in->text_size + length + 1, 1);
    memcpy(in->text + in->text_size, bytes, length);
    in->text_size += length;
    in->text[in->text_size++] = '\0';
}

void decoder_read_utf8(struct decoder *in)
{
    uint64_t id = hprof_get_id(in->reader);
    char bytes[SITE_TEXT_SIZE]; /* only the padding and the names of sites' classes are longer, and neither is used */
    size_t length = MIN(hprof_left(in->reader), sizeof bytes);
    if (is_next(in, id, in->name_count) && hprof_get_bytes(in->reader, bytes, length))
        decoder_add_name(in, bytes, length);
}

const char *decoder_name(struct decoder *in, uint64_t id)
{
    return is_defined(in, id, in->name_count) ? in->text + in->names[id - 1].offset : "";
}

uint32_t decoder_string(struct decoder *in, uint64_t name)
{
    if (!is_defined(in, name, in->name_count))
        return SYMTAB_EMPTY_STRING;
    struct decoder_name *entry = &in->names[name - 1];
    if (entry->string == SYMTAB_EMPTY_STRING)
        entry->string = symtab_add_string(in->symtab, in->text + entry->offset, entry->length);
    return entry->string;
}

void decoder_read_class(struct decoder *in)
{
    uint64_t serial = hprof_get(in->reader, 4);
    uint64_t id = hprof_get_id(in->reader);
    hprof_skip(in->reader, 4);
    uint64_t name = hprof_get_id(in->reader);
    if (is_next(in, serial, in->class_count) && is_next(in, id, in->class_count) &&
        is_defined(in, name, in->name_count)) {
        in->classes = memory_grow(in->classes, &in->class_capacity, in->class_count + 1, sizeof *in->classes);
        in->classes[in->class_count++] = (struct decoder_class){.name = (uint32_t)name};
    }
}

struct decoder_class *decoder_class(struct decoder *in, uint64_t id)
{
    return is_defined(in, id, in->class_count) ? &in->classes[id - 1] : NULL;
}

void decoder_read_frame(struct decoder *in)
{
    uint64_t id = hprof_get_id(in->reader);
    struct symtab_frame frame = {0};
    frame.method = decoder_string(in, hprof_get_id(in->reader));
    frame.signature = decoder_string(in, hprof_get_id(in->reader));
    frame.file = decoder_string(in, hprof_get_id(in->reader));
    const struct decoder_class *class = decoder_class(in, hprof_get(in->reader, 4));
    frame.line = (int32_t)hprof_get(in->reader, 4);
    if (class && is_next(in, id, in->frames.count)) {
        frame.class_name = decoder_string(in, class->name);
        push_word(&in->frames, symtab_add_frame(in->symtab, frame));
    }
}

void decoder_read_trace(struct decoder *in)
{
    uint64_t serial = hprof_get(in->reader, 4);
    hprof_skip(in->reader, 4);
    struct decoder_trace trace = {.offset = in->trace_frames.count, .depth = (uint32_t)hprof_get(in->reader, 4)};
    if (!is_next(in, serial, in->trace_count) ||
        !hprof_require(in->reader, trace.depth <= WIRE_DEPTH_MAX, "a stack is impossibly deep"))
        return;
    for (uint32_t i = 0; i < trace.depth; i++) {
        uint64_t frame = hprof_get_id(in->reader);
        if (!is_defined(in, frame, in->frames.count))
            return;
        push_word(&in->trace_frames, in->frames.items[frame - 1]);
    }
    in->traces = memory_grow(in->traces, &in->trace_capacity, in->trace_count + 1, sizeof trace);
    in->traces[in->trace_count++] = trace;
}

uint32_t decoder_stack(struct decoder *in, uint64_t trace, bool truncated)
{
    if (!is_defined(in, trace, in->trace_count))
        return SYMTAB_EMPTY_STACK;
    struct decoder_trace *entry = &in->traces[trace - 1];
    if (entry->stacks[truncated] == SYMTAB_EMPTY_STACK) {
        const uint32_t *frames = entry->depth > 0 ? in->trace_frames.items + entry->offset : NULL;
        entry->stacks[truncated] = symtab_add_stack(
            in->symtab, (struct symtab_stack){.frames = frames, .depth = entry->depth, .truncated = truncated});
    }
    return entry->stacks[truncated];
}
