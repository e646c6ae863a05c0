#include "tools/notes/heap_gap_note.h"

#include "profile/query/heap_gap.h"
#include "tools/cli/layout.h"
#include "tools/cli/units.h"
#include "tools/client/client.h"

#include <math.h>
#include <string.h>

static const char *const explanations[HEAP_GAP_CAUSES] = {
    [HEAP_GAP_NOISE] = "within the sampling error",
    [HEAP_GAP_ATTACHED] = "mostly objects from before the attach",
    [HEAP_GAP_STOPPED] = "what was allocated while sampling was stopped, and the JVM's first objects",
    [HEAP_GAP_PEAK] = "short-lived objects, which this peak leaves out, and the collector's overhead",
    [HEAP_GAP_STARTUP] = "usual: objects older than the agent, and half-empty allocation buffers",
    [HEAP_GAP_COLLECTOR] =
        "the collector's overhead (pages, regions, buffers, dead objects), unless sampling was off for a time",
    [HEAP_GAP_UNSWEPT] = "objects that are freed but not yet found dead, or rare sampling noise",
};

void heap_gap_print(const json_t *summary, FILE *out)
{
    const json_t *totals = json_object_get(summary, "totals");
    size_t cause = 0;
    while (cause < HEAP_GAP_CAUSES && strcmp(heap_gap_names[cause], client_text(totals, "heap_gap_cause")) != 0)
        cause++;
    double used = (double)client_number(totals, "heap_used_bytes");
    if (cause == HEAP_GAP_CAUSES || used == 0)
        return;
    uint64_t samples =
        (uint64_t)client_number(totals, "live_samples") + (uint64_t)client_number(totals, "young_samples");
    struct words sampled = units_estimate((double)client_number(totals, "sampled_bytes"),
                                          (double)client_number(totals, "sampled_bytes_error"), samples);
    double gap = (double)client_number(totals, "heap_gap_bytes");
    layout_paragraph(out, sizeof "Heap:", "Heap: %s in use, and live and young samples come to %s. The %s of %s is %s.",
                     units_size(used).text, sampled.text, gap < 0 ? "excess" : "gap", units_size(fabs(gap)).text,
                     explanations[cause]);
}
