/* An entry is a number, in groups of seven bits: 0 before a whole entry, or else the distance from the last target. */
#include "agent/census/backlog.h"

#include <string.h>

enum {
    ALIGNMENT = 8,
    GOES_ON = 0x80,
};

static uint64_t number_for(struct frontier_entry last, struct frontier_entry entry)
{
    bool back = entry.target < last.target;
    uint64_t distance = back ? last.target - entry.target : entry.target - last.target;
    if (entry.label != last.label || entry.from != last.from || distance % ALIGNMENT)
        return 0;
    return 1 + distance / ALIGNMENT * 2 + back;
}

bool backlog_push(struct backlog *backlog, struct frontier_entry entry)
{
    uint8_t code[1 + sizeof entry];
    size_t length = 0;
    uint64_t number = number_for(backlog->pushed, entry);
    for (; number >= GOES_ON; number /= GOES_ON)
        code[length++] = (uint8_t)(number | GOES_ON);
    code[length++] = (uint8_t)number;
    if (number == 0) {
        memcpy(code + length, &entry, sizeof entry);
        length += sizeof entry;
    }
    void *added = pool_add(&backlog->bytes, length, 1);
    if (added) {
        memcpy(added, code, length);
        backlog->pushed = entry;
    }
    return added;
}

struct frontier_entry backlog_pop(struct backlog *backlog)
{
    const uint8_t *bytes = backlog->bytes.items;
    uint64_t number = 0;
    for (unsigned shift = 0, byte = GOES_ON; byte & GOES_ON; shift += 7) {
        byte = bytes[backlog->read++];
        number |= (uint64_t)(byte % GOES_ON) << shift;
    }
    struct frontier_entry entry = backlog->popped;
    if (number == 0) {
        memcpy(&entry, bytes + backlog->read, sizeof entry);
        backlog->read += sizeof entry;
    } else {
        uint64_t distance = (number - 1) / 2 * ALIGNMENT;
        entry.target = (number - 1) % 2 ? entry.target - distance : entry.target + distance;
    }
    backlog->popped = entry;
    if (backlog_is_empty(backlog))
        backlog_clear(backlog);
    return entry;
}

void backlog_clear(struct backlog *backlog)
{
    backlog->read = backlog->bytes.count = 0;
    backlog->popped = backlog->pushed;
}
