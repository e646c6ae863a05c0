#include "profile/query/interval.h"

#include "profile/util/memory.h"

#include <stdlib.h>

static uint32_t find(const struct intern *set, const void *key, size_t size)
{
    uint32_t id = 0;
    return intern_find(set, key, size, &id) ? id : INTERVAL_ABSENT;
}

static uint32_t find_text(const struct intern *set, const struct intern *from, uint32_t id)
{
    return find(set, intern_key(from, id), intern_size(from, id));
}

/* Ids differ between snapshots, so this finds each of `from`'s frames in `to` by its content. */
static uint32_t *match_frames(const struct profile *from, const struct profile *to)
{
    uint32_t *ids = memory_new(from->frames.count, sizeof *ids);
    for (uint32_t i = 0; i < from->frames.count; i++) {
        struct profile_frame frame = *profile_frame(from, i);
        uint32_t *texts[] = {&frame.class_name, &frame.method, &frame.signature, &frame.file};
        for (size_t j = 0; j < sizeof texts / sizeof texts[0]; j++)
            *texts[j] = find_text(&to->strings, &from->strings, *texts[j]);
        ids[i] = find(&to->frames, &frame, sizeof frame);
    }
    return ids;
}

/* The same for origins. The keys are those of profile_add_stack and profile_add_origin. */
uint32_t *interval_match_origins(const struct profile *from, const struct profile *to)
{
    uint32_t *frames = match_frames(from, to);
    uint32_t *ids = memory_new(from->origin_keys.count, sizeof *ids);
    for (uint32_t i = 0; i < from->origin_keys.count; i++) {
        struct profile_stack stack = profile_stack(from, from->origins[i].stack);
        uint32_t *words = memory_new((size_t)stack.depth + 1, sizeof *words);
        for (uint32_t at = 0; at < stack.depth; at++)
            words[at] = frames[stack.frames[at]];
        words[stack.depth] = stack.truncated;
        const uint32_t key[] = {find(&to->stacks, words, ((size_t)stack.depth + 1) * sizeof *words),
                                find_text(&to->strings, &from->strings, from->origins[i].class_name)};
        ids[i] = find(&to->origin_keys, key, sizeof key);
        free(words);
    }
    free(frames);
    return ids;
}

static void subtract_earlier(struct interval *interval, const struct profile *earlier, const struct profile *later)
{
    uint32_t *origins = interval_match_origins(earlier, later);
    for (uint32_t i = 0; i < earlier->origin_keys.count; i++) {
        if (origins[i] != INTERVAL_ABSENT)
            estimate_remove(&interval->origins[origins[i]], &earlier->origins[i].allocated);
    }
    for (uint32_t i = 0; i < earlier->threads.keys.count; i++) {
        const struct thread_total *total = &earlier->threads.totals[i];
        const uint32_t key[] = {find_text(&later->threads.names, &earlier->threads.names, total->name),
                                origins[total->origin]};
        uint32_t id = find(&later->threads.keys, key, sizeof key);
        if (id != INTERVAL_ABSENT)
            estimate_remove(&interval->threads[id], &total->allocated);
    }
    free(origins);
}

struct interval interval_between(const struct profile *earlier, const struct profile *later)
{
    struct interval interval = {
        .ms = later->facts.time_ms - later->facts.totals_since_ms,
        .origins = memory_new(later->origin_keys.count, sizeof *interval.origins),
        .threads = memory_new(later->threads.keys.count, sizeof *interval.threads),
    };
    for (uint32_t i = 0; i < later->origin_keys.count; i++)
        interval.origins[i] = later->origins[i].allocated;
    for (uint32_t i = 0; i < later->threads.keys.count; i++)
        interval.threads[i] = later->threads.totals[i].allocated;
    if (earlier && earlier->facts.totals_since_ms == later->facts.totals_since_ms &&
        earlier->facts.folded_samples == later->facts.folded_samples) {
        interval.ms = later->facts.time_ms - earlier->facts.time_ms;
        subtract_earlier(&interval, earlier, later);
    }
    return interval;
}

void interval_clear(struct interval *interval)
{
    free(interval->origins);
    free(interval->threads);
    *interval = (struct interval){0};
}

double interval_per_second(const struct interval *interval, double amount)
{
    return interval->ms > 0 ? amount * 1000 / (double)interval->ms : 0;
}
