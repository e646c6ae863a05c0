#include "tools/notes/outside_notes.h"

#include "tools/cli/units.h"

#include <string.h>

enum {
    MUCH_BYTES = 64 << 20
};

void outside_notes_of_kind(struct notes *notes, const struct summary *summary)
{
    const struct jvm_info *facts = &summary->facts;
    bool direct = strcmp(facts->kind, "direct") == 0;
    if (!facts->native)
        notes_add(notes, "memory outside the heap %s; %s.",
                  jvm_info_is_running(facts) ? "is not sampled" : "was not sampled",
                  jvm_info_is_running(facts) ? "'heapsamplectl start --native' switches that on"
                                             : "the agent option 'native' switches that on");
    else if (facts->memory_ms > 0)
        notes_add(notes, "%s %s in all, and what is older than the sampling has no samples%s.",
                  direct ? "direct buffers take" : "malloc holds",
                  units_size((double)(direct ? facts->direct_bytes : facts->malloc_bytes)).text,
                  direct ? ". A dead buffer is live until a collection or a census finds it" : "");
}

void outside_notes_of_parts(struct notes *notes, const struct jvm_info *facts)
{
    if (facts->malloc_free_bytes >= MUCH_BYTES && facts->malloc_free_bytes >= facts->resident_bytes / 5)
        notes_add(notes, "the program has freed %s that malloc has not given back to the system. That is no leak. %s",
                  units_size((double)facts->malloc_free_bytes).text, OUTSIDE_NOTES_REMEDIES);
}

bool outside_notes_of_kill(struct notes *notes, const struct jvm_info *facts)
{
    enum memory_part part = memory_parts_find(facts->grown_part);
    /* The last reading may be a second or two old. */
    double per_ms = (double)facts->grown_part_bytes / (1 + (double)facts->memory_ms - (double)facts->grown_since_ms);
    if (facts->memory_limit_bytes == 0 ||
        (double)facts->memory_room_bytes > (double)facts->memory_limit_bytes / 8 + 2000 * per_ms)
        return false;
    struct words room = units_size((double)facts->memory_room_bytes),
                 limit = units_size((double)facts->memory_limit_bytes);
    if (part == MEMORY_PARTS)
        notes_add(notes, "its container had %s left of %s, so the kernel may have killed it.", room.text, limit.text);
    else
        notes_add(notes,
                  "its container had %s left of %s, so the kernel may have killed it. The part that had grown most is "
                  "\"%s\": by %s in its last %s, to %s.",
                  room.text, limit.text, memory_parts_name(part), units_size((double)facts->grown_part_bytes).text,
                  units_duration((double)facts->time_ms - (double)facts->grown_since_ms).text,
                  units_size((double)memory_parts_of(facts).of[part]).text);
    return true;
}
