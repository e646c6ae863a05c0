#include "profile/model/profile.h"

#include "profile/model/holders.h"
#include "profile/model/peak.h"
#include "profile/util/memory.h"
#include "profile/util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct profile *profile_new(void)
{
    struct profile *profile = memory_new(1, sizeof *profile);
    profile_add_string(profile, "", 0);
    profile_add_stack(profile, (struct profile_stack){0});
    return profile;
}

void profile_free(struct profile *profile)
{
    if (!profile)
        return;
    intern_clear(&profile->strings);
    intern_clear(&profile->frames);
    intern_clear(&profile->stacks);
    intern_clear(&profile->origin_keys);
    free(profile->origins);
    threads_clear(&profile->threads);
    free(profile->samples.items);
    free(profile->recent.items);
    free(profile->frequent.items);
    free(profile->frequent_shares);
    history_clear(&profile->history);
    peak_clear(profile);
    holders_free(profile->holders);
    free(profile);
}

uint32_t profile_add_string(struct profile *profile, const char *bytes, size_t length)
{
    char clean[PROFILE_TEXT_MAX + 1];
    return intern_add(&profile->strings, clean, text_clean(clean, sizeof clean, bytes, length));
}

uint32_t profile_add_frame(struct profile *profile, struct profile_frame frame)
{
    return intern_add(&profile->frames, &frame, sizeof frame);
}

/* A stack's key is its frames, and then its `truncated` as one more word. */
uint32_t profile_add_stack(struct profile *profile, struct profile_stack stack)
{
    uint32_t *key = memory_new((size_t)stack.depth + 1, sizeof *key);
    if (stack.depth > 0)
        memcpy(key, stack.frames, stack.depth * sizeof *key);
    key[stack.depth] = stack.truncated;
    uint32_t id = intern_add(&profile->stacks, key, ((size_t)stack.depth + 1) * sizeof *key);
    free(key);
    return id;
}

uint32_t profile_add_origin(struct profile *profile, uint32_t stack, uint32_t class_name)
{
    const uint32_t key[] = {stack, class_name};
    uint32_t known = profile->origin_keys.count;
    uint32_t id = intern_add(&profile->origin_keys, key, sizeof key);
    if (id == known) {
        profile->origins =
            memory_grow(profile->origins, &profile->origin_capacity, (size_t)id + 1, sizeof *profile->origins);
        profile->origins[id] = (struct profile_origin){.stack = stack, .class_name = class_name};
    }
    return id;
}

const char *profile_string(const struct profile *profile, uint32_t id)
{
    return intern_key(&profile->strings, id);
}

const struct profile_frame *profile_frame(const struct profile *profile, uint32_t id)
{
    return intern_key(&profile->frames, id);
}

struct profile_stack profile_stack(const struct profile *profile, uint32_t id)
{
    const uint32_t *key = intern_key(&profile->stacks, id);
    uint32_t depth = (uint32_t)(intern_size(&profile->stacks, id) / sizeof *key) - 1;
    return (struct profile_stack){.frames = key, .depth = depth, .truncated = key[depth] != 0};
}

uint32_t profile_pool_of(struct profile *profile, uint32_t thread)
{
    size_t memo = thread % THREADS_MEMOS;
    if (profile->threads.pools[memo].thread != thread + 1) {
        char pool[POOL_NAME_SIZE];
        pool_name_of(profile_string(profile, thread), pool);
        profile->threads.pools[memo].thread = thread + 1;
        profile->threads.pools[memo].pool = profile_add_string(profile, pool, strlen(pool));
    }
    return profile->threads.pools[memo].pool;
}

void profile_count(struct profile *profile, const struct profile_sample *sample)
{
    estimate_add(&profile->origins[sample->origin].allocated, sample->size, sample->weight);
    struct estimate *total =
        threads_total_of(&profile->threads, sample->thread, profile_string(profile, sample->thread), sample->origin,
                         profile->origin_keys.count);
    if (total)
        estimate_add(total, sample->size, sample->weight);
}

void profile_samples_push(struct profile_samples *samples, const struct profile_sample *sample)
{
    samples->items = memory_grow(samples->items, &samples->capacity, samples->count + 1, sizeof *sample);
    samples->items[samples->count++] = *sample;
}

void profile_deaths_push(struct profile_deaths *deaths, const struct profile_death *death)
{
    deaths->items = memory_grow(deaths->items, &deaths->capacity, deaths->count + 1, sizeof *death);
    deaths->items[deaths->count++] = *death;
}

struct estimate profile_raised(const struct profile *profile)
{
    struct estimate raised = {0};
    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct profile_sample *sample = &profile->samples.items[i];
        if (sample->live_weight > sample->weight && profile->origins[sample->origin].untracked_bytes == 0)
            estimate_add(&raised, sample->size, sample->live_weight);
    }
    return estimate_basis(&raised, &(struct estimate){.bytes = 1, .variance = profile->least_live_sample});
}

size_t profile_samples_below(const struct profile_samples *samples, uint64_t number)
{
    size_t low = 0;
    for (size_t high = samples->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (samples->items[middle].number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int64_t profile_born_by(const struct profile *profile, uint64_t below, int64_t collection_ms)
{
    const struct profile_samples *samples = &profile->samples;
    size_t next = profile_samples_below(samples, below);
    bool earlier = next < samples->count && samples->items[next].birth_ms < collection_ms;
    return earlier ? samples->items[next].birth_ms : collection_ms;
}

bool profile_is_live(const struct profile *profile, const struct profile_sample *sample)
{
    return sample->number < (uint64_t)profile->facts.examined_below;
}

bool profile_is_confirmed(const struct profile *profile, const struct profile_sample *sample)
{
    return sample->number < (uint64_t)profile->facts.confirmed_below ||
           (profile->facts.settled && !profile->origins[sample->origin].unsettled);
}

double profile_room_for_untracked(const struct profile *profile)
{
    struct estimate others = {0};
    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct profile_sample *sample = &profile->samples.items[i];
        if (profile_is_live(profile, sample) && profile->origins[sample->origin].untracked_bytes == 0)
            estimate_add(&others, sample->size, sample->live_weight);
    }
    const struct jvm_info *facts = &profile->facts;
    double heap = (double)(facts->collections > 0 ? facts->heap_after_collection_bytes : facts->heap_used_bytes);
    return (fmax(0, heap - others.bytes) + estimate_error(&others, &others)) / 3;
}

struct estimate *profile_live_by_origin(const struct profile *profile)
{
    struct estimate *live = memory_new(profile->origin_keys.count, sizeof *live);
    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct profile_sample *sample = &profile->samples.items[i];
        if (profile_is_live(profile, sample))
            estimate_add(&live[sample->origin], sample->size, sample->live_weight);
    }
    return live;
}
