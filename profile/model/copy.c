#include "profile/model/copy.h"

#include "profile/util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct copy copy_open(const struct profile *from, struct profile *to)
{
    return (struct copy){
        .from = from,
        .to = to,
        .strings = memory_new(from->strings.count, sizeof(uint32_t)),
        .frames = memory_new(from->frames.count, sizeof(uint32_t)),
        .stacks = memory_new(from->stacks.count, sizeof(uint32_t)),
        .origins = memory_new(from->origin_keys.count, sizeof(uint32_t)),
    };
}

void copy_close(struct copy *copy)
{
    free(copy->strings);
    free(copy->frames);
    free(copy->stacks);
    free(copy->origins);
}

uint32_t copy_string(struct copy *copy, uint32_t id)
{
    if (!copy->strings[id]) {
        const char *string = profile_string(copy->from, id);
        copy->strings[id] = 1 + profile_add_string(copy->to, string, strlen(string));
    }
    return copy->strings[id] - 1;
}

uint32_t copy_frame(struct copy *copy, uint32_t id)
{
    if (!copy->frames[id]) {
        struct profile_frame frame = *profile_frame(copy->from, id);
        frame.class_name = copy_string(copy, frame.class_name);
        frame.method = copy_string(copy, frame.method);
        frame.signature = copy_string(copy, frame.signature);
        frame.file = copy_string(copy, frame.file);
        copy->frames[id] = 1 + profile_add_frame(copy->to, frame);
    }
    return copy->frames[id] - 1;
}

uint32_t copy_stack(struct copy *copy, uint32_t id)
{
    if (!copy->stacks[id]) {
        struct profile_stack stack = profile_stack(copy->from, id);
        uint32_t *frames = memory_new(stack.depth, sizeof *frames);
        for (uint32_t i = 0; i < stack.depth; i++)
            frames[i] = copy_frame(copy, stack.frames[i]);
        stack.frames = frames;
        copy->stacks[id] = 1 + profile_add_stack(copy->to, stack);
        free(frames);
    }
    return copy->stacks[id] - 1;
}

uint32_t copy_origin_as(struct copy *copy, uint32_t id, uint32_t stack, uint32_t class_name)
{
    uint32_t moved = profile_add_origin(copy->to, stack, class_name);
    struct profile_origin *to = &copy->to->origins[moved];
    const struct profile_origin *from = &copy->from->origins[id];
    estimate_merge(&to->allocated, &from->allocated);
    to->untracked_bytes = hypot(to->untracked_bytes, from->untracked_bytes);
    to->unsettled |= from->unsettled;
    copy->origins[id] = 1 + moved;
    return moved;
}

uint32_t copy_origin(struct copy *copy, uint32_t id)
{
    if (copy->origins[id])
        return copy->origins[id] - 1;
    const struct profile_origin *origin = &copy->from->origins[id];
    uint32_t stack = copy_stack(copy, origin->stack);
    return copy_origin_as(copy, id, stack, copy_string(copy, origin->class_name));
}

int64_t copy_failed_origin(struct copy *copy)
{
    int64_t failed = copy->from->facts.out_of_memory_origin;
    return failed > 0 && failed <= copy->from->origin_keys.count ? 1 + copy_origin(copy, (uint32_t)failed - 1) : 0;
}

void copy_renumber(struct copy *copy, struct profile_sample *sample)
{
    sample->origin = copy_origin(copy, sample->origin);
    sample->thread = copy_string(copy, sample->thread);
}
