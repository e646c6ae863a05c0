#include "tools/notes/oom_notes.h"

#include "tools/client/client.h"
#include "tools/view/ranking.h"

#include <inttypes.h>
#include <string.h>

enum {
    FRAMES_SHOWN = 8,
    JUST_BEFORE_MS = 2000,
};

#define NEARLY_FULL 0.7 /* a generational heap can fail with its survivor spaces and much of its eden empty */

bool ending_was_sudden(const struct jvm_info *facts)
{
    if (facts->peak)
        return false;
    return strcmp(facts->state, FACT_LOST) == 0 ||
           (facts->out_of_memory_errors > 0 && facts->time_ms - facts->out_of_memory_ms < JUST_BEFORE_MS);
}

static void explain_loss(const json_t *totals, FILE *out)
{
    double most = (double)client_number(totals, "heap_max_bytes");
    double used = (double)client_number(totals, "heap_used_bytes");
    if (used >= NEARLY_FULL * most)
        VIEW_NOTE(out, "its heap was %s full, so it may have run out; what filled it last is under YOUNG.",
                  units_share(used, most).text);
    else
        VIEW_NOTE(
            out,
            "its heap was far from full (%s of %s), so the cause may be one large request, or a kill from outside "
            "such as the kernel's when the host or container is out of memory.",
            units_size(used).text, units_size(most).text);
}

static void explain_error(const json_t *error, int64_t count, FILE *out)
{
    const json_t *stack = json_object_get(error, "stack");
    VIEW_NOTE(out, "OutOfMemoryError (%s) at %s; %" PRId64 " so far. The allocation that failed:",
              client_text(error, "message"), units_time(client_number(error, "time_ms")).text, count);
    for (size_t i = 0; i < json_array_size(stack) && i < FRAMES_SHOWN; i++)
        layout_paragraph(out, 8, "        %s", json_string_value(json_array_get(stack, i)));
    if (json_array_size(stack) > FRAMES_SHOWN)
        layout_paragraph(out, 8, "        (%zu more; --json has them all)", json_array_size(stack) - FRAMES_SHOWN);
}

void ending_print_notes(const json_t *summary, FILE *out)
{
    const json_t *totals = json_object_get(summary, "totals"), *error = json_object_get(summary, "out_of_memory");
    bool lost = strcmp(client_text(json_object_get(summary, "jvm"), "state"), FACT_LOST) == 0;
    if (lost && !json_is_true(json_object_get(json_object_get(summary, "jvm"), "peak")) &&
        client_number(totals, "heap_max_bytes") > 0)
        explain_loss(totals, out);
    if (error)
        explain_error(error, client_number(totals, "out_of_memory_errors"), out);
}
