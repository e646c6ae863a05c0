#include "tools/notes/oom_notes.h"

#include "profile/util/memory.h"
#include "tools/cli/units.h"
#include "tools/notes/alarm.h"
#include "tools/notes/outside_notes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    FRAMES_SHOWN = 8,
    JUST_BEFORE_MS = 2000,
};

#define NEARLY_FULL 0.7 /* a generational heap can fail with its survivor spaces and much of its eden empty */

bool oom_notes_ended_suddenly(const struct jvm_info *facts)
{
    if (facts->peak)
        return false;
    return strcmp(facts->state, FACT_LOST) == 0 ||
           (facts->out_of_memory_errors > 0 && facts->time_ms - facts->out_of_memory_ms < JUST_BEFORE_MS);
}

static void explain_loss(struct notes *notes, double used, double most)
{
    if (used >= NEARLY_FULL * most)
        notes_add(notes, "its heap was %s full, so it may have run out; what filled it last is under YOUNG in 'top'.",
                  units_share(used, most).text);
    else
        notes_add(notes,
                  "its heap was far from full (%s of %s), so the cause may be one large request, or a kill from "
                  "outside such as the kernel's when the host or container is out of memory.",
                  units_size(used).text, units_size(most).text);
}

static void explain_error(struct notes *notes, const struct jvm_info *facts, const struct string_list *stack)
{
    struct note *note =
        notes_add(notes, "OutOfMemoryError (%s) at %s; %" PRId64 " so far. The allocation that failed:",
                  facts->out_of_memory_message, units_time(facts->out_of_memory_ms).text, facts->out_of_memory_errors);
    for (size_t i = 0; i < stack->count && i < FRAMES_SHOWN; i++)
        string_list_add(&note->frames, memory_format("%s", stack->items[i]));
    if (stack->count > FRAMES_SHOWN)
        string_list_add(&note->frames, memory_format("(%zu more; --json has them all)", stack->count - FRAMES_SHOWN));
}

void oom_notes_add(struct notes *notes, const struct summary *summary)
{
    const struct jvm_info *facts = &summary->facts;
    if (strcmp(facts->state, FACT_LOST) == 0 && !facts->peak && facts->heap_max_bytes > 0 &&
        !outside_notes_of_kill(notes, facts))
        explain_loss(notes, (double)facts->heap_used_bytes, (double)facts->heap_max_bytes);
    if (facts->out_of_memory_errors > 0)
        explain_error(notes, facts, &summary->out_of_memory.stack);
    char *holder = alarm_is_raised(summary) ? NULL : alarm_holder(summary);
    if (holder)
        notes_add(notes, "%s", holder)->label = "Holder";
    free(holder);
}
