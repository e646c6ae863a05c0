#include "tools/view/fleet.h"

#include "profile/query/heap_gap.h"
#include "profile/query/summary.h"
#include "profile/util/memory.h"
#include "tools/client/client.h"
#include "tools/notes/oom_notes.h"
#include "tools/view/ranking.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    NAMED_MAX = 3,
    SAME_MOMENT_MS = 60000,
};

static double number_in(const json_t *summary, const char *section, const char *key)
{
    return json_number_value(json_object_get(json_object_get(summary, section), key));
}

static struct jvm_info facts_of(const json_t *part)
{
    struct summary *parsed = summary_parse(part);
    struct jvm_info facts = parsed->facts;
    summary_free(parsed);
    return facts;
}

/* A sum can't tell its cause, since one JVM's usual gap is large when taken a hundred times. */
static void set_gap_cause(json_t *totals, const json_t *parts)
{
    if (strcmp(client_text(totals, "heap_gap_cause"), heap_gap_names[HEAP_GAP_NOISE]) == 0)
        return;
    double most = 0, sign = client_number(totals, "heap_gap_bytes") < 0 ? -1 : 1;
    for (size_t cause = 0; cause < HEAP_GAP_CAUSES; cause++) {
        double gap = 0;
        for (size_t i = 0; cause != HEAP_GAP_NOISE && i < json_array_size(parts); i++) {
            const json_t *own = json_object_get(json_array_get(parts, i), "totals");
            if (strcmp(client_text(own, "heap_gap_cause"), heap_gap_names[cause]) == 0)
                gap += sign * (double)client_number(own, "heap_gap_bytes");
        }
        if (gap > most)
            json_object_set_new(totals, "heap_gap_cause", json_string(heap_gap_names[cause]));
        most = fmax(most, gap);
    }
}

void parts_annotate(json_t *summary, json_t *parts)
{
    double unseen = 0, error = 0, bias = 0;
    for (size_t i = 0; i < json_array_size(parts); i++) {
        const json_t *part = json_array_get(parts, i);
        unseen += number_in(part, "totals", "unseen_bytes");
        error = hypot(error, number_in(part, "totals", "unseen_bytes_error"));
        bias = fmax(bias, number_in(part, "agent", "sampler_bias"));
    }
    json_t *totals = json_object_get(summary, "totals");
    json_object_set_new(totals, "unseen_bytes", json_integer(estimate_round(unseen)));
    json_object_set_new(totals, "unseen_bytes_error", json_integer(estimate_round(error)));
    set_gap_cause(totals, parts);
    json_object_set_new(json_object_get(summary, "agent"), "sampler_bias", json_real(bias));
    json_object_set(summary, "parts", parts);
}

bool parts_ended_suddenly(const json_t *parts)
{
    for (size_t i = 0; i < json_array_size(parts); i++) {
        struct jvm_info facts = facts_of(json_array_get(parts, i));
        if (ending_was_sudden(&facts))
            return true;
    }
    return false;
}

void parts_print_heading(const json_t *summary, FILE *out)
{
    const char *name = client_text(json_object_get(summary, "jvm"), "name");
    layout_paragraph(out, 2, "%zu JVMs%s%s, summed: heap %s used of %s",
                     json_array_size(json_object_get(summary, "parts")), *name ? " of " : "", name,
                     units_size(number_in(summary, "totals", "heap_used_bytes")).text,
                     units_size(number_in(summary, "totals", "heap_max_bytes")).text);
}

enum caveat {
    CAVEAT_PEAK,
    CAVEAT_BURST,
    CAVEAT_INCIDENT,
    CAVEAT_EXITED,
    CAVEAT_LOST,
    CAVEAT_OUT_OF_MEMORY,
    CAVEAT_UNCOLLECTED,
    CAVEAT_STOPPED,
    CAVEAT_BIASED,
    CAVEAT_ATTACHED,
    CAVEAT_DROPPED,
    CAVEAT_GAP,
    CAVEATS
};

static const char *const meanings[CAVEATS] = {
    [CAVEAT_PEAK] = "this is the heap's own peak, and the peaks need not have come at one time",
    [CAVEAT_BURST] = "the live bytes include a burst that no collection had examined, which may have been garbage",
    [CAVEAT_INCIDENT] = "this is an incident, saved as it was then",
    [CAVEAT_EXITED] = "the JVM has exited, and counts as it was at its end",
    [CAVEAT_LOST] = "the JVM went without a goodbye (killed, or crashed), and counts as of its last report",
    [CAVEAT_OUT_OF_MEMORY] = "there was an OutOfMemoryError; 'top' of that one alone shows where",
    [CAVEAT_UNCOLLECTED] = "no collection has run, so those bytes are all young and none count as live",
    [CAVEAT_STOPPED] = "sampling is stopped, so new allocations are missing",
    [CAVEAT_BIASED] = "the JDK is 11",
    [CAVEAT_ATTACHED] = "the agent was attached late, so earlier objects are not seen",
    [CAVEAT_DROPPED] = "samples were dropped",
    [CAVEAT_GAP] = "the totals have a gap, when the daemon was down or not connected; the live bytes are whole",
};

static bool applies(enum caveat caveat, const json_t *part)
{
    struct jvm_info facts = facts_of(part);
    const bool holds[CAVEATS] = {
        [CAVEAT_PEAK] = facts.peak,
        [CAVEAT_BURST] = facts.peak_unexamined_bytes > 0,
        [CAVEAT_INCIDENT] = *facts.incident_of,
        [CAVEAT_EXITED] = !facts.peak && strcmp(facts.state, FACT_EXITED) == 0,
        [CAVEAT_LOST] = !facts.peak && strcmp(facts.state, FACT_LOST) == 0,
        [CAVEAT_OUT_OF_MEMORY] = facts.out_of_memory_errors > 0,
        [CAVEAT_UNCOLLECTED] = !jvm_info_has_live(&facts),
        [CAVEAT_STOPPED] = !facts.sampling,
        [CAVEAT_BIASED] = number_in(part, "agent", "sampler_bias") > 0,
        [CAVEAT_ATTACHED] = facts.attached,
        [CAVEAT_DROPPED] = facts.dropped_samples > 0,
        [CAVEAT_GAP] = facts.gap_samples > 0,
    };
    return holds[caveat];
}

/* One note however many parts it is true of, so that hundreds of them do not bury the rows. */
static void print_caveat(enum caveat caveat, const json_t *parts, FILE *out)
{
    size_t count = 0, all = json_array_size(parts);
    char *names = memory_format("%s", "");
    for (size_t i = 0; i < all; i++) {
        const json_t *part = json_array_get(parts, i);
        if (!applies(caveat, part) || ++count > NAMED_MAX + 1)
            continue;
        char *longer = memory_format("%s%s%s", names, count > 1 ? ", " : "",
                                     count > NAMED_MAX ? "..." : client_text(part, "target"));
        free(names);
        names = longer;
    }
    if (count == all)
        VIEW_NOTE(out, "in each of the %zu JVMs, %s.", all, meanings[caveat]);
    else if (count > 0)
        VIEW_NOTE(out, "in %zu of the %zu JVMs (%s), %s.", count, all, names, meanings[caveat]);
    free(names);
}

void parts_print_notes(const json_t *summary, FILE *out)
{
    const json_t *parts = json_object_get(summary, "parts");
    double last = number_in(summary, "jvm", "time_ms"), first = last;
    for (size_t i = 0; i < json_array_size(parts); i++)
        first = fmin(first, number_in(json_array_get(parts, i), "jvm", "time_ms"));
    if (last - first > SAME_MOMENT_MS)
        VIEW_NOTE(out, "the JVMs are as of different times, from %s to %s by their own clocks.",
                  units_time(estimate_round(first)).text, units_time(estimate_round(last)).text);
    else
        VIEW_NOTE(out, "these are the JVMs as of %s.", units_time(estimate_round(last)).text);
    for (enum caveat caveat = 0; caveat < CAVEATS; caveat++)
        print_caveat(caveat, parts, out);
    if (number_in(summary, "totals", "unseen_bytes") > 0)
        VIEW_NOTE(out, "the objects from before an attach come to %s.",
                  units_estimate(number_in(summary, "totals", "unseen_bytes"),
                                 number_in(summary, "totals", "unseen_bytes_error"), UNITS_FEW_SAMPLES)
                      .text);
}
