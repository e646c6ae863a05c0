#include "daemon/store/garbage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct garbage garbage_new(size_t size, uint64_t seed)
{
    return (struct garbage){.size = size, .seed = {(uint16_t)seed, (uint16_t)(seed >> 16), (uint16_t)(seed >> 32)}};
}

static void add_recent(struct garbage *garbage, struct heap_deaths *recent, const struct heap_death *death)
{
    if (recent->count < garbage->size) {
        heap_deaths_push(recent, death);
        return;
    }
    recent->items[garbage->oldest] = *death;
    garbage->oldest = (garbage->oldest + 1) % recent->count;
}

static void schedule_draw(struct garbage *garbage, double after)
{
    garbage->next_draw = after * pow(1 - erand48(garbage->seed), -1 / (double)garbage->size);
}

/*
 * A death that takes the collected bytes from A to B must replace each entry with probability 1 - A/B. That is the
 * chance that a Poisson process of rate 1 has a point between log A and log B. The N entries' processes add up to one
 * of rate N whose points each hit a random entry, so only its next point is kept, and most deaths cost one comparison.
 */
static void add_frequent(struct garbage *garbage, struct profile *profile, const struct heap_death *death)
{
    struct heap_deaths *frequent = &profile->frequent;
    double collected = profile->collected.bytes;
    if (frequent->count == 0 && collected > 0) {
        while (frequent->count < garbage->size)
            heap_deaths_push(frequent, death);
        schedule_draw(garbage, collected);
    }
    while (garbage->next_draw < collected) {
        frequent->items[(size_t)(erand48(garbage->seed) * (double)frequent->count)] = *death;
        schedule_draw(garbage, garbage->next_draw);
    }
}

void garbage_add(struct garbage *garbage, struct profile *profile, const struct heap_death *death)
{
    estimate_add(&profile->collected, death->sample.size, death->sample.live_weight);
    profile->facts.collected_samples++;
    if (garbage->size == 0)
        return;
    add_recent(garbage, &profile->recent, death);
    add_frequent(garbage, profile, death);
}

static void reverse(struct heap_death *items, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        struct heap_death first = items[i];
        items[i] = items[count - 1 - i];
        items[count - 1 - i] = first;
    }
}

void garbage_settle(struct garbage *garbage, struct profile *profile)
{
    struct heap_deaths *recent = &profile->recent;
    if (garbage->oldest == 0)
        return;
    reverse(recent->items, garbage->oldest);
    reverse(recent->items + garbage->oldest, recent->count - garbage->oldest);
    reverse(recent->items, recent->count);
    garbage->oldest = 0;
}

void garbage_restore(struct garbage *garbage, struct profile *profile)
{
    struct heap_deaths *recent = &profile->recent, *frequent = &profile->frequent;
    if (recent->count > garbage->size) {
        memmove(recent->items, recent->items + recent->count - garbage->size, garbage->size * sizeof *recent->items);
        recent->count = garbage->size;
    }
    if (frequent->count > garbage->size)
        frequent->count = garbage->size;
    if (frequent->count == 0)
        return;
    for (size_t i = 0; frequent->count < garbage->size; i++) {
        struct heap_death again = frequent->items[i];
        heap_deaths_push(frequent, &again);
    }
    /* The process has no memory, so its next point can be drawn afresh, though not with the numbers used before. */
    garbage->seed[2] ^= (uint16_t)profile->facts.collected_samples;
    if (profile->collected.bytes > 0)
        schedule_draw(garbage, profile->collected.bytes);
    else
        frequent->count = 0;
}

void garbage_clear(struct garbage *garbage, struct profile *profile)
{
    garbage->oldest = 0;
    garbage->next_draw = 0;
    profile->recent.count = 0;
    profile->frequent.count = 0;
    profile->collected = (struct estimate){0};
    profile->facts.collected_samples = 0;
}
