#include "profile/snapshot/snapshot_write.h"

#include "profile/snapshot/alloc_sites.h"
#include "profile/snapshot/heap_dump.h"
#include "profile/snapshot/jdk_classes.h"
#include "profile/snapshot/statics.h"
#include "profile/util/memory.h"

#include <stdlib.h>
#include <time.h>

enum {
    PADDED_SIZE = (1 << 20) + 1
};

/* Objects are numbered from here, clear of the classes. */
#define FIRST_OBJECT ((uint64_t)1 << 32)

static void number_traces(struct snapshot_out *out)
{
    const struct profile *profile = out->profile;
    for (uint32_t i = 0; i < profile->origin_keys.count; i++)
        out->traces[profile->origins[i].stack] = SNAPSHOT_EMPTY_TRACE;
    uint32_t last = SNAPSHOT_EMPTY_TRACE;
    for (uint32_t stack = 0; stack < profile->symtab.stacks.count; stack++) {
        if (out->traces[stack] != 0 && symtab_stack(&profile->symtab, stack).depth > 0)
            out->traces[stack] = ++last;
    }
}

static void write_frame(struct snapshot_out *out, uint32_t id, const struct symtab_frame *frame)
{
    hprof_put_record(out->writer, HPROF_FRAME, 4 * HPROF_ID_SIZE + 8);
    hprof_put_id(out->writer, id);
    hprof_put_id(out->writer, snapshot_out_string_name(out, frame->method));
    hprof_put_id(out->writer, snapshot_out_string_name(out, frame->signature));
    hprof_put_id(out->writer, snapshot_out_string_name(out, frame->file));
    hprof_put(out->writer, 4, snapshot_out_class_of_name(out, snapshot_out_string_name(out, frame->class_name)));
    hprof_put(out->writer, 4, (uint32_t)frame->line);
}

/* Writes the frames in use, and returns the id of each frame. */
static uint32_t *write_frames(struct snapshot_out *out)
{
    const struct profile *profile = out->profile;
    uint32_t *ids = memory_new(profile->symtab.frames.count, sizeof *ids);
    uint32_t last = 0;
    for (uint32_t id = 0; id < profile->symtab.stacks.count; id++) {
        struct symtab_stack stack = symtab_stack(&profile->symtab, id);
        for (uint32_t i = 0; out->traces[id] != 0 && i < stack.depth; i++) {
            uint32_t frame = stack.frames[i];
            if (ids[frame] == 0) {
                ids[frame] = ++last;
                write_frame(out, last, symtab_frame(&profile->symtab, frame));
            }
        }
    }
    return ids;
}

static void start_trace(struct hprof_writer *writer, uint32_t serial, uint32_t thread, uint32_t depth)
{
    hprof_put_record(writer, HPROF_TRACE, 12 + (uint64_t)depth * HPROF_ID_SIZE);
    hprof_put(writer, 4, serial);
    hprof_put(writer, 4, thread);
    hprof_put(writer, 4, depth);
}

static void write_stacks(struct snapshot_out *out, const struct snapshot_plan *plan)
{
    uint32_t *frame_ids = write_frames(out);
    start_trace(out->writer, SNAPSHOT_EMPTY_TRACE, 0, 0);
    for (uint32_t id = 0; id < out->profile->symtab.stacks.count && !snapshot_out_may_skip(out); id++) {
        if (out->traces[id] <= SNAPSHOT_EMPTY_TRACE)
            continue;
        struct symtab_stack stack = symtab_stack(&out->profile->symtab, id);
        start_trace(out->writer, out->traces[id], plan->thread_serials[id], stack.depth);
        for (uint32_t i = 0; i < stack.depth; i++)
            hprof_put_id(out->writer, frame_ids[stack.frames[i]]);
    }
    free(frame_ids);
}

/* All that follows the dictionary. */
static void write_body(struct snapshot_out *out, const struct snapshot_plan *plan, bool gc_forced)
{
    out->last_object = FIRST_OBJECT;
    write_stacks(out, plan);
    snapshot_sites_write(out, plan->live, gc_forced);
    snapshot_platform_write(out);
    snapshot_heap_write(out, plan);
    snapshot_statics_write(out);
    hprof_put_record(out->writer, HPROF_END, 0);
}

/* The header has the present time, because VisualVM keys its cache by it. */
static struct hprof_writer *new_writer(int fd, struct hprof_writer_options options)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    options.time_ms = (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
    struct hprof_writer *writer = hprof_writer_new(fd, options);
    if (!writer)
        memory_exhausted();
    return writer;
}

/* Fills the dictionary, and returns the size of the file, or at least PADDED_SIZE when it is larger. */
static uint64_t rehearse(struct snapshot_out *out, const struct snapshot_plan *plan)
{
    char *marker = memory_format(SNAPSHOT_MARKER "%d", SNAPSHOT_VERSION);
    snapshot_out_name(out, marker);
    free(marker);
    out->writer = new_writer(-1, (struct hprof_writer_options){.measure = true});
    out->measure_until = PADDED_SIZE;
    write_body(out, plan, false);
    out->measure_until = 0;
    snapshot_out_dictionary(out, 0);
    uint64_t size = hprof_writer_size(out->writer);
    hprof_writer_finish(out->writer);
    return size;
}

int snapshot_write(const struct profile *profile, int fd, struct snapshot_options options)
{
    struct snapshot_plan plan = snapshot_plan_of(profile);
    struct snapshot_out out = {
        .profile = profile,
        .string_names = memory_new(profile->symtab.strings.count, sizeof *out.string_names),
        .traces = memory_new(profile->symtab.stacks.count, sizeof *out.traces),
    };
    number_traces(&out);
    uint64_t size = rehearse(&out, &plan);

    out.writer = new_writer(fd, (struct hprof_writer_options){.gzip = options.gzip});
    snapshot_out_dictionary(&out, options.pad && size < PADDED_SIZE ? PADDED_SIZE - size : 0);
    write_body(&out, &plan, options.gc_forced);
    int error = hprof_writer_finish(out.writer);

    intern_clear(&out.names);
    free(out.links);
    free(out.string_names);
    free(out.traces);
    snapshot_plan_release(&plan);
    return error;
}
