#include "tools/view/words/outside_words.h"

#include "profile/util/memory.h"
#include "tools/cli/units.h"
#include "tools/notes/outside_notes.h"

#include <inttypes.h>
#include <math.h>

#define PART(what)                                                                                                     \
    {                                                                                                                  \
        what, "Leak of " what, "Unconfirmed growth of " what                                                           \
    }

static const struct part_words {
    const char *what, *confirmed, *unconfirmed;
} parts[MEMORY_PARTS] = {
    [MEMORY_DIRECT] = PART("direct memory"),
    [MEMORY_MAPPED] = PART("mapped buffers"),
    [MEMORY_MALLOC] = PART("native memory"),
    [MEMORY_OTHER] = PART("native memory"),
    [MEMORY_MALLOC_FREE] = {"freed memory", "Freed memory that the allocator keeps", NULL},
    [MEMORY_METASPACE] = PART("metaspace"),
    [MEMORY_CLASSES] = PART("classes"),
    [MEMORY_LOADERS] = PART("class loaders"),
    [MEMORY_THREADS] = PART("threads"),
};

const char *outside_words_kind(const struct finding_view *finding)
{
    const struct part_words *words = &parts[finding->facts.part];
    return finding->facts.confirmed ? words->confirmed : words->unconfirmed;
}

const char *outside_words_what(const struct finding_view *finding)
{
    return parts[finding->facts.part].what;
}

/* "600 ± 70 threads a minute", or "188 ± 19 MiB a minute" */
static struct words say_pace(const struct finding_view *finding)
{
    const struct finding *facts = &finding->facts;
    if (facts->count_per_hour == 0)
        return units_rate(facts->rate.bytes_per_hour, facts->rate.error, finding->window_ms);
    struct units_period period = units_period_of(finding->window_ms);
    double count = facts->count_per_hour * period.hours, error = facts->count_error * period.hours;
    if (error < 1)
        return units_words("%.1f ± %.1f %s %s", count, fmax(error, 0.1), outside_words_what(finding), period.each);
    return units_words("%s ± %s %s %s", units_whole((uint64_t)estimate_round(count)).text,
                       units_whole((uint64_t)estimate_round(error)).text, outside_words_what(finding), period.each);
}

char *outside_words_size(const struct finding_view *finding)
{
    const struct finding *facts = &finding->facts;
    struct words heap = {""},
                 when = units_words("for %s", units_duration((double)(finding->now_ms - facts->since_ms)).text);
    const char *growing = facts->confirmed ? "growing" : "seeming to grow";
    if (finding->jvms > 1)
        when = units_words("in %zu JVMs together", finding->jvms);
    if (facts->heap_bytes_per_hour > 0)
        heap = units_words("; the heap gains %s with it",
                           units_rate(facts->heap_bytes_per_hour, 0, finding->window_ms).text);
    if (facts->count_per_hour == 0)
        return memory_format("%s, %s by %s %s%s", units_size(facts->bytes).text, growing, say_pace(finding).text,
                             when.text, heap.text);
    struct words bytes = {""};
    if (facts->bytes > 0)
        bytes = units_words(" with %s of %s", units_size(facts->bytes).text,
                            facts->kind == FINDING_THREADS ? "stacks" : "metaspace");
    return memory_format("%s more%s, %s by %s %s%s", units_whole((uint64_t)estimate_round(facts->count)).text,
                         bytes.text, growing, say_pace(finding).text, when.text, heap.text);
}

char *outside_words_deed(const struct finding_view *finding)
{
    const struct finding *facts = &finding->facts;
    bool ended = finding->ended;
    const char *verb = facts->confirmed ? (ended ? "leaked" : "leaks") : ended ? "seemed to leak" : "seems to leak";
    if (facts->part == MEMORY_MALLOC_FREE)
        return memory_format("%s by %s of memory that it %s freed, and that the allocator %s", ended ? "grew" : "grows",
                             say_pace(finding).text, ended ? "had" : "has", ended ? "kept" : "keeps");
    if (facts->count_per_hour > 0)
        return memory_format("%s %s", verb, say_pace(finding).text);
    return memory_format("%s%s %s of %s", facts->pooled ? "probably " : "", verb, say_pace(finding).text,
                         outside_words_what(finding));
}

char *outside_words_outlook(const struct finding_view *finding)
{
    static const char *const limits[] = {[FINDING_HEAP_LIMIT] = "the heap's limit",
                                         [FINDING_DIRECT_LIMIT] = "MaxDirectMemorySize",
                                         [FINDING_METASPACE_LIMIT] = "MaxMetaspaceSize",
                                         [FINDING_CONTAINER_LIMIT] = "the container's limit"};
    const struct finding *facts = &finding->facts;
    if (facts->limit == FINDING_NO_LIMIT)
        return memory_format(".");
    struct words most = units_size(facts->limit_bytes);
    if (facts->full_in_ms < 1000)
        return memory_format("; it %s reached %s of %s.", finding->ended ? "had" : "has", limits[facts->limit],
                             most.text);
    return memory_format("; at this rate it %s %s of %s in about %s.",
                         finding->ended ? "would have reached" : "reaches", limits[facts->limit], most.text,
                         units_duration(facts->full_in_ms).text);
}

const char *outside_words_verb(const struct finding_view *finding)
{
    if (finding->facts.kind == FINDING_THREADS)
        return "starts";
    if (finding->facts.kind == FINDING_CLASSES)
        return finding->facts.part == MEMORY_LOADERS ? "loads with" : "defines";
    return "allocates";
}

char *outside_words_advice(const struct finding_view *finding)
{
    const struct finding *facts = &finding->facts;
    if (facts->kind == FINDING_HEAP)
        return NULL;
    if (facts->part == MEMORY_MALLOC_FREE)
        return memory_format(OUTSIDE_NOTES_REMEDIES);
    if (facts->pooled)
        return memory_format(
            "The line is uncertain: Netty's pool grows for whoever finds it full, who need not be the one "
            "that forgets release(). -Dio.netty.leakDetection.level=paranoid tells for sure.");
    if (finding->site)
        return NULL;
    if (facts->part == MEMORY_MAPPED)
        return memory_format("Look for FileChannel.map; /proc/PID/maps names the files.");
    if (facts->kind == FINDING_CLASSES || facts->kind == FINDING_THREADS)
        return memory_format("No sample shows the line%s.",
                             facts->kind == FINDING_THREADS ? "; native code may start them" : "");
    if (finding->native_is_on)
        return memory_format(
            "No sample explains it yet. If a longer watch finds no line either, the memory is asked for "
            "in a way that the agent can't see.");
    if (finding->ended)
        return memory_format("With the agent option 'native', the next run also gives the line.");
    return memory_format("'heapsamplectl diagnose %" PRId64 "' gives the line, by sampling native memory.",
                         finding->pid);
}
