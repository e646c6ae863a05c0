/* The notes under a view; view.h declares them. */
#include "profile/model/site.h"
#include "profile/util/memory.h"
#include "tools/client/client.h"
#include "tools/view/fleet.h"
#include "tools/notes/heap_gap_note.h"
#include "tools/notes/oom_notes.h"
#include "tools/view/ranking.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    STALE_MS = 5000 /* a running JVM reports every second */
};

static void print_attached_note(const json_t *totals, FILE *out)
{
    bool collected = client_number(totals, "collections") > 0;
    double heap = (double)client_number(totals, collected ? "heap_after_collection_bytes" : "heap_used_bytes");
    double unseen = (double)client_number(totals, "unseen_bytes");
    double error = (double)client_number(totals, "unseen_bytes_error");
    bool faint = unseen <= error;
    struct words size =
        faint ? units_size(fmin(unseen + error, heap)) : units_estimate(unseen, error, UNITS_FEW_SAMPLES);
    VIEW_NOTE(out, "the agent was attached late, so earlier objects are not seen: %s %s of the %s in use%s.",
              faint ? "at most" : "about", size.text, units_size(heap).text,
              collected ? " after the last collection" : ", garbage included");
}

static void print_peak_note(const json_t *totals, struct words time, FILE *out)
{
    VIEW_NOTE(out, "this is the heap's peak, of %s: %s were live.", time.text,
              view_total(totals, "live", "live_samples").text);
    if (client_number(totals, "peak_unexamined_bytes") > 0)
        VIEW_NOTE(out,
                  "%s of that came in a burst that no collection had examined, so it may have been garbage "
                  "already. The young bytes of sites that always churn are left out.",
                  units_size((double)client_number(totals, "peak_unexamined_bytes")).text);
}

static void print_state_notes(const json_t *summary, FILE *out)
{
    const json_t *jvm = json_object_get(summary, "jvm"), *totals = json_object_get(summary, "totals");
    double silent_ms = (double)time(NULL) * 1000 - (double)client_number(jvm, "time_ms");
    struct words reported = units_time(client_number(jvm, "time_ms"));
    if (json_is_true(json_object_get(jvm, "peak")))
        print_peak_note(totals, reported, out);
    else if (*client_text(jvm, "incident_of"))
        VIEW_NOTE(out, "this is an incident of JVM %s, saved as it was at %s.", client_text(jvm, "incident_of"),
                  reported.text);
    else if (strcmp(client_text(jvm, "state"), FACT_EXITED) == 0)
        VIEW_NOTE(out, "the JVM exited at %s.", reported.text);
    else if (strcmp(client_text(jvm, "state"), FACT_LOST) == 0)
        VIEW_NOTE(out, "the JVM went without a goodbye (killed, or crashed); this is its last report, of %s.",
                  reported.text);
    else if (silent_ms > STALE_MS)
        VIEW_NOTE(out, "this is the JVM as of %s, %s ago.", reported.text, units_duration(silent_ms).text);
    if (json_is_false(json_object_get(json_object_get(summary, "agent"), "sampling")))
        VIEW_NOTE(out, "sampling is stopped, so new allocations are missing%s.",
                  strcmp(client_text(jvm, "state"), FACT_RUNNING) == 0 ? "; 'heapsamplectl start' resumes it" : "");
    ending_print_notes(summary, out);
}

void view_print_caveats(const json_t *summary, FILE *out)
{
    static const struct {
        const char *key, *meaning;
    } losses[] = {
        {"dropped_samples", "dropped before the daemon got them, so the allocated bytes are too low"},
        {"evicted_samples", "evicted at the agent's cap; the others weigh more for it, and the errors are wider"},
        {"stackless_samples", "counted under \"" SITE_NO_STACK "\", for want of room for their stacks"},
    };
    const json_t *jvm = json_object_get(summary, "jvm"), *totals = json_object_get(summary, "totals");
    bool merged = json_object_get(summary, "parts");
    if (merged)
        parts_print_notes(summary, out);
    else
        print_state_notes(summary, out);
    double bias = json_number_value(json_object_get(json_object_get(summary, "agent"), "sampler_bias"));
    if (bias > 0)
        VIEW_NOTE(out, "the sampler of JDK 11 is biased: a site may be off by up to %.0f%% beyond its stated error.",
                  100 * bias);
    if (!merged && json_is_true(json_object_get(jvm, "attached")))
        print_attached_note(totals, out);
    for (size_t i = 0; i < sizeof losses / sizeof losses[0]; i++) {
        if (client_number(totals, losses[i].key) > 0)
            VIEW_NOTE(out, "%" PRId64 " samples were %s.", client_number(totals, losses[i].key), losses[i].meaning);
    }
    if (!merged && client_number(totals, "gap_samples") > 0)
        VIEW_NOTE(out,
                  "the totals have a gap from %s to %s, when the daemon was down or not connected; %" PRId64
                  " of the dropped samples fell in it. The live bytes are whole.",
                  units_time(client_number(totals, "gap_start_ms")).text,
                  units_time(client_number(totals, "gap_end_ms")).text, client_number(totals, "gap_samples"));
}

void view_print_summary_notes(const json_t *summary, FILE *out)
{
    heap_gap_print(summary, out);
    view_print_caveats(summary, out);
}

static bool has_frame_under(const struct profile *profile, const char *prefix)
{
    char text[SITE_TEXT_SIZE];
    for (uint32_t frame = 0; frame < profile->symtab.frames.count; frame++) {
        site_frame_text(&profile->symtab, frame, text);
        if (site_is_in_app(text, prefix))
            return true;
    }
    return false;
}

/* `app` has its prefixes with commas between them. */
static void print_app_notes(const struct profile *profile, const char *app, FILE *out)
{
    for (const char *rest = app; *(rest += strspn(rest, ", ")); rest += strcspn(rest, ",")) {
        char *prefix = memory_format("%.*s", (int)strcspn(rest, ","), rest);
        if (!has_frame_under(profile, prefix))
            VIEW_NOTE(out, "no frame starts with '%s', so %s.", prefix,
                      has_frame_under(profile, app) ? "only the other prefixes of --app count"
                                                    : "--app changed nothing");
        free(prefix);
    }
}

void view_print_notes(const struct view *view, FILE *out)
{
    view_print_summary_notes(view->summary, out);
    bool cut = false;
    for (size_t i = 0; i < view->shown; i++)
        cut |= symtab_stack(&view->profile->symtab, view->profile->origins[view->rows.items[i].origin].stack).truncated;
    if (cut && view->profile->facts.depth == 0)
        VIEW_NOTE(out, "some stacks were cut; the agent's option depth keeps more.");
    else if (cut)
        VIEW_NOTE(out, "some stacks were cut at %" PRId64 " frames; the agent's option depth keeps more.",
                  view->profile->facts.depth);
    if (view->grouping.app)
        print_app_notes(view->profile, view->grouping.app, out);
}
