#include "profile/model/outside.h"

#include "profile/util/memory.h"

#include <stdlib.h>

void outside_clear_totals(struct outside *outside)
{
    for (struct outside_kind *kind = outside->kinds; kind < outside->kinds + WIRE_KINDS; kind++)
        kind->allocated_count = 0;
}

void outside_clear(struct outside *outside)
{
    for (struct outside_kind *kind = outside->kinds; kind < outside->kinds + WIRE_KINDS; kind++) {
        free(kind->samples.items);
        free(kind->allocated);
    }
    *outside = (struct outside){0};
}

size_t outside_measure(const struct outside *outside)
{
    size_t bytes = 0;
    for (const struct outside_kind *kind = outside->kinds; kind < outside->kinds + WIRE_KINDS; kind++)
        bytes += kind->samples.capacity * sizeof *kind->samples.items + kind->capacity * sizeof *kind->allocated;
    return bytes;
}

struct estimate *outside_total(struct outside_kind *kind, uint32_t origin)
{
    kind->allocated = memory_grow(kind->allocated, &kind->capacity, (size_t)origin + 1, sizeof *kind->allocated);
    while (kind->allocated_count <= origin)
        kind->allocated[kind->allocated_count++] = (struct estimate){0};
    return &kind->allocated[origin];
}

static void compact(struct outside_kind *kind)
{
    size_t kept = 0;
    for (size_t i = 0; i < kind->samples.count; i++) {
        if (kind->samples.items[i].live_weight > 0)
            kind->samples.items[kept++] = kind->samples.items[i];
    }
    kind->samples.count = kept;
    kind->ended = 0;
}

void outside_end(struct outside *outside, uint64_t number)
{
    for (struct outside_kind *kind = outside->kinds; kind < outside->kinds + WIRE_KINDS; kind++) {
        size_t at = heap_samples_below(&kind->samples, number);
        if (at == kind->samples.count || kind->samples.items[at].number != number)
            continue;
        kind->samples.items[at].live_weight = 0;
        if (++kind->ended > kind->samples.count / 4)
            compact(kind);
    }
}

void outside_settle(struct outside *outside)
{
    for (struct outside_kind *kind = outside->kinds; kind < outside->kinds + WIRE_KINDS; kind++) {
        if (kind->ended > 0)
            compact(kind);
    }
}
