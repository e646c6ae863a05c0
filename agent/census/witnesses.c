#include "agent/census/witnesses.h"

enum {
    DRAWN_MAX = 8192,
    FILTER_BITS_EACH = 32,
};

static bool watch(struct witnesses *witnesses, bool held)
{
    map_release(&witnesses->watched);
    pool_release(&witnesses->filter);
    size_t bits = 64;
    for (witnesses->filter_shift = 64 - 6; bits < witnesses->items.count * FILTER_BITS_EACH; bits *= 2)
        witnesses->filter_shift--;
    uint8_t *filter = pool_add(&witnesses->filter, bits / 8, 1);
    for (size_t i = 0; filter && i < witnesses->items.count; i++) {
        const struct witness *witness = witnesses_get(witnesses, i);
        if (held ? !witness->holder : !witness->object)
            continue;
        uint64_t bit = witnesses_hash(witness->object) >> witnesses->filter_shift;
        filter[bit / 8] |= 1 << bit % 8;
        if (!map_put(&witnesses->watched, witness->object, (uint32_t)i + 1))
            return false;
    }
    return filter;
}

bool witnesses_open(struct witnesses *witnesses, const struct census_job *job)
{
    /* Much of the used heap may be garbage, so the step starts small. */
    *witnesses = (struct witnesses){.sample_count = job->sample_count, .step = job->heap_used / DRAWN_MAX / 4 + 1};
    for (size_t i = 0; i < job->sample_count; i++) {
        struct witness *witness = pool_add(&witnesses->items, 1, sizeof *witness);
        if (!witness)
            return false;
        witness->object = job->samples[i].object;
    }
    return watch(witnesses, false);
}

void witnesses_close(struct witnesses *witnesses)
{
    pool_release(&witnesses->items);
    pool_release(&witnesses->filter);
    map_release(&witnesses->watched);
}

size_t witnesses_resident(const struct witnesses *witnesses)
{
    return pool_resident(&witnesses->items) + pool_resident(&witnesses->filter) +
           pool_resident(&witnesses->watched.slots);
}

static void double_step(struct witnesses *witnesses)
{
    witnesses->step *= 2;
    size_t kept = witnesses->sample_count;
    for (size_t i = kept; i < witnesses->items.count; i++) {
        const struct witness *witness = witnesses_get(witnesses, i);
        if (witnesses_is_drawn(witnesses, witness->object, witness->size))
            *witnesses_get(witnesses, kept++) = *witness;
    }
    witnesses->items.count = kept;
}

bool witnesses_add(struct witnesses *witnesses, struct witness witness)
{
    struct witness *added = pool_add(&witnesses->items, 1, sizeof *added);
    if (added)
        *added = witness;
    if (witnesses->items.count - witnesses->sample_count >= DRAWN_MAX)
        double_step(witnesses);
    return added;
}

bool witnesses_watch_held(struct witnesses *witnesses)
{
    return watch(witnesses, true);
}

uint64_t witnesses_weight(const struct witnesses *witnesses, const struct witness *witness)
{
    if (!witnesses_is_drawn(witnesses, witness->object, witness->size))
        return 0;
    return witness->size > witnesses->step ? witness->size : witnesses->step;
}
