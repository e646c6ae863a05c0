/*
 * The few objects whose paths are remembered one by one: the agent's samples, and some thousands that are drawn in
 * proportion to their size. Meeting one again on another path shows who else holds it.
 */
#ifndef AGENT_CENSUS_WITNESSES_H
#define AGENT_CENSUS_WITNESSES_H

#include "agent/census/job.h"

enum {
    WITNESS_FURTHER_MAX = 2
};

struct witness {
    uintptr_t object;
    uint64_t size;
    uint32_t node;                         /* where it is counted; 0 until it is reached */
    uint32_t holder;                       /* the node above that whose reference is cut, or 0 */
    uint32_t further[WITNESS_FURTHER_MAX]; /* nodes */
};

struct witnesses {
    struct pool items; /* the job's samples come first, in their order */
    size_t sample_count;
    uint64_t step; /* one is drawn in so many bytes */
    struct map watched;
    struct pool filter; /* a bit for each watched one, which spares most objects the table */
    unsigned filter_shift;
};

bool witnesses_open(struct witnesses *witnesses, const struct census_job *job);
void witnesses_close(struct witnesses *witnesses);
size_t witnesses_resident(const struct witnesses *witnesses);

static inline struct witness *witnesses_get(const struct witnesses *witnesses, size_t index)
{
    return (struct witness *)witnesses->items.items + index;
}

static inline uint64_t witnesses_hash(uintptr_t object)
{
    uint64_t hash = object * 0x9e3779b97f4a7c15U;
    return (hash ^ hash >> 32) * 0xd6e8feb86659fd93U;
}

static inline bool witnesses_is_drawn(const struct witnesses *witnesses, uintptr_t object, uint64_t size)
{
    return size > (witnesses_hash(object) >> 40) * witnesses->step >> 24;
}

/* NULL unless the object is watched. At first the samples are. */
static inline struct witness *witnesses_find(const struct witnesses *witnesses, uintptr_t object)
{
    uint64_t bit = witnesses_hash(object) >> witnesses->filter_shift;
    if (!(((const uint8_t *)witnesses->filter.items)[bit / 8] & 1 << bit % 8))
        return NULL;
    uint32_t id = map_get(&witnesses->watched, object);
    return id ? witnesses_get(witnesses, id - 1) : NULL;
}

/* Adds one that is drawn and is no sample. False when memory is short, as for the next. */
bool witnesses_add(struct witnesses *witnesses, struct witness witness);

/* From now on watches those that have a holder. */
bool witnesses_watch_held(struct witnesses *witnesses);

/* The bytes that it stands for, which is 0 for a sample that was not drawn. */
uint64_t witnesses_weight(const struct witnesses *witnesses, const struct witness *witness);

#endif
