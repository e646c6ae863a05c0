#include "agent/fork/fates.h"

#include <stdlib.h>
#include <string.h>

enum {
    UNREAD_PARTS = 10000, /* of the objects; a word on a virtual thread's stack may only look like a reference */
    UNPLACED_PARTS = 50,  /* of the samples; those pass for live */
};

/* Returns how many samples have a place. `numbers` may be NULL. */
static size_t read_places(struct result *result, uint64_t *numbers, size_t *count)
{
    size_t position = 0, placed = 0;
    *count = 0;
    for (struct wire_record record; result_next(result, &position, &record);) {
        const struct wire_census_place *place = &record.census_place;
        if (record.type != WIRE_CENSUS_PLACE || place->further)
            continue;
        if (place->node == 0 && numbers)
            memcpy(numbers + *count, place->numbers, place->count * sizeof *numbers);
        *count += place->node == 0 ? place->count : 0;
        placed += place->count;
    }
    return placed;
}

struct fates fates_of(struct result *result)
{
    struct fates fates = {true, result->begin.time_ms, result->begin.below, result->end.bytes, NULL,
                          0,    result->buffers};
    size_t placed = read_places(result, NULL, &fates.count);
    if (result->end.unread > result->end.objects / UNREAD_PARTS ||
        placed + result->samples / UNPLACED_PARTS < result->samples ||
        !(fates.unreached = calloc(fates.count + 1, sizeof *fates.unreached)))
        return (struct fates){0};
    read_places(result, fates.unreached, &fates.count);
    return fates;
}

static int by_number(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

bool fates_is_dead(const struct fates *fates, uint64_t number)
{
    return fates->count > 0 && bsearch(&number, fates->unreached, fates->count, sizeof number, by_number);
}
