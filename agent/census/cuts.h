/* The holders whose references a further pass does not follow, as if a person had cleared them. */
#ifndef AGENT_CENSUS_CUTS_H
#define AGENT_CENSUS_CUTS_H

#include "agent/census/frontier.h"
#include "agent/census/instances.h"

enum {
    CUTS_MAX = 96
};

struct cut {
    uint32_t node;
    bool whole;         /* no other path has its field, so every reference with its label is cut */
    struct pool starts; /* the frontier_entries that were not followed, each `from` a node */
    int64_t retained;   /* -1 until it is known */
};

/* Starts zeroed. */
struct cuts {
    struct cut items[CUTS_MAX];
    size_t count;
    struct pool by_label; /* a byte for each: 0, a whole cut from 1, or CUTS_BY_TARGET */
    struct map by_target;
};

enum {
    CUTS_BY_TARGET = UINT8_MAX
};

/* Does nothing if there is no room, if the node is no field to clear, or if it lies above or under another cut. */
void cuts_add(struct cuts *cuts, const struct paths *paths, uint32_t node);

/* Whether only variables of running methods lead to the cut. */
bool cuts_is_passing(const struct paths *paths, const struct cut *cut);

/* Makes cuts_find see the cuts that are passing, or those that are not. False when memory is short. */
bool cuts_apply(struct cuts *cuts, const struct instances *instances, bool passing);

static inline uint64_t cuts_key(uintptr_t target, uint32_t label)
{
    return target ^ label * 0x9e3779b97f4a7c15U;
}

/* The cut that a reference belongs to, or NULL. */
static inline struct cut *cuts_find(struct cuts *cuts, uintptr_t target, uint32_t label)
{
    uint32_t id = label < cuts->by_label.count ? ((const uint8_t *)cuts->by_label.items)[label] : 0;
    if (id == CUTS_BY_TARGET)
        id = map_get(&cuts->by_target, cuts_key(target, label));
    return id ? &cuts->items[id - 1] : NULL;
}

/* The cut at that node or above it, or NULL. */
const struct cut *cuts_above(const struct cuts *cuts, const struct paths *paths, uint32_t node);

/* Leaves it zeroed. */
void cuts_release(struct cuts *cuts);

#endif
