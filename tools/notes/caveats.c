#include "tools/notes/caveats.h"

#include "profile/model/site.h"
#include "profile/util/memory.h"
#include "tools/cli/units.h"
#include "tools/notes/alarm.h"
#include "tools/notes/oom_notes.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    STALE_MS = 5000, /* a running JVM reports every second */
    SAME_MOMENT_MS = 60000,
    NAMED_MAX = 3,
};

const struct caveat caveats[CAVEATS] = {
    [CAVEAT_PEAK] = {"this is the heap's peak", "", ", and the peaks need not have come at one time"},
    [CAVEAT_BURST] = {"came in a burst that no collection had examined", ", so it may have been garbage already", ""},
    [CAVEAT_INCIDENT] = {"this is an incident", ", saved as it was", " then"},
    [CAVEAT_EXITED] = {"the JVM exited", "", ", and counts as it was at its end"},
    [CAVEAT_LOST] = {"the JVM went without a goodbye (killed, or crashed)", "", ", and counts as of its last report"},
    [CAVEAT_OUT_OF_MEMORY] = {"there was an OutOfMemoryError", "", "; 'top' of that one alone shows where"},
    [CAVEAT_UNCOLLECTED] = {"no collection had run", ", so nothing counts as live", " there"},
    [CAVEAT_STOPPED] = {"sampling is stopped", ", so new allocations are missing", ""},
    [CAVEAT_BIASED] = {"the JDK is 11", "", ""},
    [CAVEAT_ATTACHED] = {"the agent was attached late", ", so earlier objects are not seen", ""},
    [CAVEAT_DROPPED] = {"samples were dropped", ", so the allocated bytes are too low", ""},
    [CAVEAT_GAP] = {"the totals have a gap", ", when the daemon was down or not connected",
                    "; the live bytes are whole"},
};

static bool holds(enum caveat_id id, const struct summary *summary)
{
    const struct jvm_info *facts = &summary->facts;
    const bool all[CAVEATS] = {
        [CAVEAT_PEAK] = facts->peak,
        [CAVEAT_BURST] = facts->peak_unexamined_bytes > 0,
        [CAVEAT_INCIDENT] = *facts->incident_of,
        [CAVEAT_EXITED] = !facts->peak && strcmp(facts->state, FACT_EXITED) == 0,
        [CAVEAT_LOST] = !facts->peak && strcmp(facts->state, FACT_LOST) == 0,
        [CAVEAT_OUT_OF_MEMORY] = facts->out_of_memory_errors > 0,
        [CAVEAT_UNCOLLECTED] = !jvm_info_has_live(facts),
        [CAVEAT_STOPPED] = !facts->sampling,
        [CAVEAT_BIASED] = summary->sampler_bias > 0,
        [CAVEAT_ATTACHED] = facts->attached,
        [CAVEAT_DROPPED] = facts->dropped_samples > 0,
        [CAVEAT_GAP] = facts->gap_samples > 0,
    };
    return all[id];
}

/* The moment that the figures are of, unless that is now. */
static void add_moment(struct notes *notes, const struct summary *summary)
{
    const struct jvm_info *facts = &summary->facts;
    const struct caveat *incident = &caveats[CAVEAT_INCIDENT];
    double silent_ms = (double)time(NULL) * 1000 - (double)(facts->heard_ms ? facts->heard_ms : facts->time_ms);
    struct words reported = units_time(facts->time_ms);
    if (holds(CAVEAT_PEAK, summary))
        notes_add(notes, "%s, of %s: %s were live.", caveats[CAVEAT_PEAK].fact, reported.text,
                  units_total(summary->live).text);
    else if (holds(CAVEAT_INCIDENT, summary))
        notes_add(notes, "%s of JVM %s%s at %s.", incident->fact, facts->incident_of, incident->effect, reported.text);
    else if (holds(CAVEAT_EXITED, summary))
        notes_add(notes, "%s at %s.", caveats[CAVEAT_EXITED].fact, reported.text);
    else if (holds(CAVEAT_LOST, summary))
        notes_add(notes, "%s; this is its last report, of %s.", caveats[CAVEAT_LOST].fact, reported.text);
    else if (silent_ms > STALE_MS)
        notes_add(notes, "this is the JVM as of %s, %s ago.", reported.text, units_duration(silent_ms).text);
}

static void add_bias(struct notes *notes, double bias)
{
    if (bias > 0)
        notes_add(notes, "the sampler of JDK 11 is biased: a site may be off by up to %.0f%% beyond its stated error.",
                  100 * bias);
}

static void add_unseen(struct notes *notes, const struct summary *summary)
{
    const struct jvm_info *facts = &summary->facts;
    bool collected = jvm_info_is_examined(facts);
    double heap = (double)(collected ? facts->heap_after_collection_bytes : facts->heap_used_bytes);
    double unseen = (double)summary->unseen_bytes, error = (double)summary->unseen_error;
    bool faint = unseen <= error;
    struct words size =
        faint ? units_size(fmin(unseen + error, heap)) : units_estimate(unseen, error, UNITS_FEW_SAMPLES);
    notes_add(notes, "%s%s: %s %s of the %s in use%s.", caveats[CAVEAT_ATTACHED].fact, caveats[CAVEAT_ATTACHED].effect,
              faint ? "at most" : "about", size.text, units_size(heap).text,
              collected ? " after the last collection" : ", garbage included");
}

static void add_stackless(struct notes *notes, const struct jvm_info *facts)
{
    if (facts->stackless_samples > 0)
        notes_add(notes,
                  "%" PRId64 " samples were counted under \"" SITE_NO_STACK "\", for want of room for their stacks.",
                  facts->stackless_samples);
}

static void add_losses(struct notes *notes, const struct jvm_info *facts)
{
    if (facts->dropped_samples > 0)
        notes_add(notes, "%" PRId64 " %s before the daemon got them%s.", facts->dropped_samples,
                  caveats[CAVEAT_DROPPED].fact, caveats[CAVEAT_DROPPED].effect);
    if (facts->evicted_samples > 0)
        notes_add(notes,
                  "%" PRId64 " samples were evicted at the agent's cap; the others weigh more for it, and the errors "
                  "are wider.",
                  facts->evicted_samples);
    add_stackless(notes, facts);
}

void caveats_of_jvm(struct notes *notes, const struct summary *summary)
{
    const struct jvm_info *facts = &summary->facts;
    const struct caveat *burst = &caveats[CAVEAT_BURST], *stopped = &caveats[CAVEAT_STOPPED];
    add_moment(notes, summary);
    if (holds(CAVEAT_BURST, summary))
        notes_add(notes, "%s of that %s%s. The young bytes of sites that always churn are left out.",
                  units_size((double)facts->peak_unexamined_bytes).text, burst->fact, burst->effect);
    if (holds(CAVEAT_STOPPED, summary))
        notes_add(notes, "%s%s%s.", stopped->fact, stopped->effect,
                  strcmp(facts->state, FACT_RUNNING) == 0 ? "; 'heapsamplectl start' resumes it" : "");
    oom_notes_add(notes, summary);
    add_bias(notes, summary->sampler_bias);
    if (holds(CAVEAT_ATTACHED, summary))
        add_unseen(notes, summary);
    add_losses(notes, facts);
    if (holds(CAVEAT_GAP, summary))
        notes_add(notes, "%s from %s to %s%s; %" PRId64 " of the dropped samples fell in it%s.",
                  caveats[CAVEAT_GAP].fact, units_time(facts->gap_start_ms).text, units_time(facts->gap_end_ms).text,
                  caveats[CAVEAT_GAP].effect, facts->gap_samples, caveats[CAVEAT_GAP].in_sum);
}

void caveats_of_verdict(struct notes *notes, const struct summary *summary, enum leaks_answer answer, bool counted)
{
    const struct caveat *stopped = &caveats[CAVEAT_STOPPED];
    add_moment(notes, summary);
    if (holds(CAVEAT_STOPPED, summary) && answer == LEAKS_FOUND)
        notes_add(notes, "%s%s.", stopped->fact, stopped->effect);
    /* The allocation that fails is seldom the one that leaks, and the alarm has told of the error. */
    if (answer != LEAKS_FOUND || !alarm_is_raised(summary))
        oom_notes_add(notes, summary);
    add_bias(notes, summary->sampler_bias);
    if (holds(CAVEAT_ATTACHED, summary) && !counted)
        add_unseen(notes, summary);
    add_stackless(notes, &summary->facts);
}

/* One note however many parts it is true of, so that hundreds of them do not bury the rows. */
static void add_for_parts(struct notes *notes, const struct fleet *fleet, enum caveat_id id)
{
    size_t count = 0;
    char *names = memory_format("%s", "");
    for (const struct fleet_part *part = fleet->parts; part < fleet->parts + fleet->count; part++) {
        if (!holds(id, part->summary) || ++count > NAMED_MAX + 1)
            continue;
        char *longer = memory_format("%s%s%s", names, count > 1 ? ", " : "", count > NAMED_MAX ? "..." : part->target);
        free(names);
        names = longer;
    }
    char *where = count == fleet->count ? memory_format("each of the %zu JVMs", count)
                                        : memory_format("%zu of the %zu JVMs (%s)", count, fleet->count, names);
    if (count > 0)
        notes_add(notes, "in %s, %s%s%s%s.", where, id == CAVEAT_BURST ? "part of what is live " : "", caveats[id].fact,
                  caveats[id].effect, caveats[id].in_sum);
    free(where);
    free(names);
}

void caveats_of_fleet(struct notes *notes, const struct fleet *fleet, const struct summary *sum)
{
    int64_t last = sum->facts.time_ms, first = last;
    for (size_t i = 0; i < fleet->count; i++) {
        if (fleet->parts[i].summary->facts.time_ms < first)
            first = fleet->parts[i].summary->facts.time_ms;
    }
    if (last - first > SAME_MOMENT_MS)
        notes_add(notes, "the JVMs are as of different times, from %s to %s by their own clocks.",
                  units_time(first).text, units_time(last).text);
    else
        notes_add(notes, "these are the JVMs as of %s.", units_time(last).text);
    for (enum caveat_id id = 0; id < CAVEATS; id++)
        add_for_parts(notes, fleet, id);
    if (sum->unseen_bytes > 0)
        notes_add(notes, "the objects from before an attach come to %s.",
                  units_estimate((double)sum->unseen_bytes, (double)sum->unseen_error, UNITS_FEW_SAMPLES).text);
    add_bias(notes, sum->sampler_bias);
    add_losses(notes, &sum->facts);
}

static void add_for_side(struct notes *notes, const char *side, const struct summary *summary, bool live, bool same_jvm)
{
    const bool matters[CAVEATS] = {
        [CAVEAT_UNCOLLECTED] = live,   [CAVEAT_STOPPED] = true,  [CAVEAT_BIASED] = true,
        [CAVEAT_ATTACHED] = !same_jvm, [CAVEAT_DROPPED] = !live,
    };
    for (enum caveat_id id = 0; id < CAVEATS; id++) {
        if (matters[id] && holds(id, summary))
            notes_add(notes, "%s in %s%s%s.", caveats[id].fact, side, caveats[id].effect,
                      id == CAVEAT_UNCOLLECTED ? " there. Take it with --gc, or compare allocation with --sort alloc"
                                               : "");
    }
}

void caveats_of_pair(struct notes *notes, const struct summary *before, const struct summary *after, bool live,
                     bool same_jvm)
{
    add_for_side(notes, "OLD", before, live, same_jvm);
    add_for_side(notes, "NEW", after, live, same_jvm);
    add_bias(notes, fmax(before->sampler_bias, after->sampler_bias));
}

void caveats_add_refill(struct notes *notes)
{
    notes_add(notes,
              "since %s, a cache that replaces its entries looks like growth until it has replaced them all once.",
              caveats[CAVEAT_ATTACHED].fact);
}
