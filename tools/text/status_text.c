#include "tools/text/status_text.h"

#include "tools/cli/layout.h"
#include "tools/notes/alarm.h"
#include "tools/notes/caveats.h"
#include "tools/notes/outside_notes.h"
#include "tools/text/list_text.h"
#include "tools/text/subject_text.h"

#include <inttypes.h>
#include <stdlib.h>

#define LINE(out, label, format, ...) layout_paragraph(out, 13, "%-13s" format, label, __VA_ARGS__)

static struct words size(int64_t bytes)
{
    return units_size((double)bytes);
}

/* The time from a moment until the last report. */
static struct words since(const struct jvm_info *facts, int64_t ms)
{
    return units_duration((double)facts->time_ms - (double)ms);
}

static void print_jvm(const struct jvm_info *facts, FILE *out)
{
    LINE(out, "JVM", "%s, pid %" PRId64 ", id %s", facts->name, facts->pid, facts->id);
    char *place = list_text_place(facts);
    if (place)
        LINE(out, "In", "%s", place);
    free(place);
    LINE(out, "State", "%s; watched for %s, last report at %s", facts->state, since(facts, facts->start_ms).text,
         units_time(facts->time_ms).text);
    LINE(out, "Java", "%s, %s (%s)", facts->java_version, facts->vm_name, facts->java_vendor);
}

static void print_heap(const struct summary *summary, FILE *out)
{
    const struct jvm_info *facts = &summary->facts;
    LINE(out, "Heap", "%s used, %s committed, %s at most", size(facts->heap_used_bytes).text,
         size(facts->heap_committed_bytes).text, size(facts->heap_max_bytes).text);
    if (jvm_info_is_by_census(facts)) {
        LINE(out, "Collections", "%" PRId64 "; a census, %s earlier, reached %s", facts->collections,
             since(facts, facts->collection_ms).text, size(facts->heap_after_collection_bytes).text);
        LINE(out, "Live", "%s", units_total(summary->live).text);
    } else if (facts->collections > 0) {
        LINE(out, "Collections", "%" PRId64 "; the last, %s earlier, left %s in use", facts->collections,
             since(facts, facts->collection_ms).text, size(facts->heap_after_collection_bytes).text);
        LINE(out, "Live", "%s", units_total(summary->live).text);
    } else {
        LINE(out, "Collections", "none%s", caveats[CAVEAT_UNCOLLECTED].effect);
    }
    if (facts->gc_pauses > 0)
        LINE(out, "GC pauses", "%s of the last 10 s; %" PRId64 " so far, for %s in all", alarm_pause_share(facts).text,
             facts->gc_pauses, units_duration((double)facts->gc_pause_ms).text);
    LINE(out, "Young", "%s", units_total(summary->young).text);
    LINE(out, "Allocated", "%s in %s", units_total(summary->allocated).text, since(facts, facts->totals_since_ms).text);
}

static struct words say_limit(int64_t bytes)
{
    return bytes > 0 ? units_words("limit %s", size(bytes).text) : (struct words){"no limit"};
}

/* What else is known of a part, in brackets. */
static struct words say_details(const struct jvm_info *facts, enum memory_part part)
{
    if (part == MEMORY_DIRECT && facts->direct_max_bytes > 0)
        return units_words(" (%s)", say_limit(facts->direct_max_bytes).text);
    if (part == MEMORY_METASPACE)
        return units_words(" (%s classes, %s loader%s; %s)", units_whole((uint64_t)facts->classes).text,
                           units_whole((uint64_t)facts->class_loaders).text, facts->class_loaders == 1 ? "" : "s",
                           say_limit(facts->metaspace_max_bytes).text);
    if (part == MEMORY_STACKS)
        return units_words(" (%s threads)", units_whole((uint64_t)facts->thread_count).text);
    if (part == MEMORY_FILES && facts->mapped_bytes > 0)
        return units_words(" (mapped buffers span %s)", size(facts->mapped_bytes).text);
    return (struct words){""};
}

static void print_memory(const struct jvm_info *facts, FILE *out)
{
    if (facts->memory_ms == 0)
        return;
    struct words container = {""};
    if (facts->memory_limit_bytes > 0)
        container = units_words("; the container has %s left of %s", size(facts->memory_room_bytes).text,
                                size(facts->memory_limit_bytes).text);
    LINE(out, "Resident", "%s%s", size(facts->resident_bytes).text, container.text);
    struct memory_parts parts = memory_parts_of(facts);
    for (enum memory_part part = 0; part < MEMORY_RESIDENT_PARTS; part++)
        layout_paragraph(out, 13, "%11s  %s%s", size(parts.of[part]).text, memory_parts_name(part),
                         say_details(facts, part).text);
}

static void print_agent(const struct summary *summary, FILE *out)
{
    const struct jvm_info *facts = &summary->facts;
    LINE(out, "Sampling", "%s; interval %s, rate %" PRId64 ", depth %" PRId64 "%s", facts->sampling ? "on" : "stopped",
         size(facts->interval).text, facts->rate, facts->depth, facts->native ? "; native memory too" : "");
    if (facts->jvm_interval < facts->interval)
        LINE(out, "", "oversampling: the JVM's own interval is %s", size(facts->jvm_interval).text);
    LINE(out, "Samples", "%" PRId64 " taken: %" PRId64 " live, %" PRId64 " young, %" PRId64 " collected",
         summary->allocated.samples, summary->live.samples, summary->young.samples, facts->collected_samples);
    LINE(out, "Means", "%s between samples (the effective interval), %.1f frames in a stack",
         size(summary->mean_interval_bytes).text, summary->mean_depth);
    LINE(out, "Losses", "%" PRId64 " dropped, %" PRId64 " evicted, %" PRId64 " without a stack", facts->dropped_samples,
         facts->evicted_samples, facts->stackless_samples);
    if (facts->confirmations > 0)
        LINE(out, "Confirmed", "the agent has had the whole heap examined %" PRId64 " %s, unasked",
             facts->confirmations, facts->confirmations == 1 ? "time" : "times");
    LINE(out, "Agent", "%s of memory; %.2f%% of the process's CPU (%s of %s)", size(facts->agent_bytes).text,
         100 * summary_cpu_share(summary), units_duration((double)facts->agent_cpu_ns / 1e6).text,
         units_duration((double)facts->process_cpu_ns / 1e6).text);
}

void status_text_print(const struct subject *subject, FILE *out)
{
    subject_text_alarm(subject, out);
    print_jvm(&subject->summary->facts, out);
    print_heap(subject->summary, out);
    print_memory(&subject->summary->facts, out);
    print_agent(subject->summary, out);
    struct notes notes = {0};
    subject_add_notes(&notes, subject);
    outside_notes_of_parts(&notes, &subject->summary->facts);
    subject_text_notes(&notes, out);
    notes_clear(&notes);
}
