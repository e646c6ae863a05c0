#include "tools/notes/heap_gap_note.h"

#include "tools/cli/units.h"

#include <inttypes.h>
#include <math.h>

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

void heap_gap_note_add(struct notes *notes, const struct summary *summary)
{
    double used = (double)summary->facts.heap_used_bytes, gap = (double)summary->gap.bytes;
    if (used == 0)
        return;
    struct note *note = notes_add(notes, "%s in use, and live and young samples come to %s. The %s of %s is %s.",
                                  units_size(used).text, units_total(summary->sampled).text, gap < 0 ? "excess" : "gap",
                                  units_size(fabs(gap)).text, explanations[summary->gap.cause]);
    note->label = "Heap";
    const struct jvm_info *facts = &summary->facts;
    if (summary->gap.cause == HEAP_GAP_ATTACHED && gap > used / 2 && jvm_info_is_running(facts) && facts->pid > 0)
        notes_add(notes,
                  "'heapsamplectl census %" PRId64 "' shows what holds the whole heap, however old its objects are.",
                  facts->pid);
}
