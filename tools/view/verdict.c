#include "tools/view/verdict.h"

#include "profile/model/totals.h"
#include "profile/query/summary.h"
#include "profile/util/memory.h"
#include "tools/cli/units.h"
#include "tools/notes/caveats.h"
#include "tools/view/ranking.h"

#include <inttypes.h>
#include <stdlib.h>

static struct words window(const struct leaks *leaks)
{
    return units_duration((double)(leaks->to_ms - leaks->from_ms));
}

/* "com.acme.Cache.put:42 (byte[])" */
static char *name_row(const struct profile *profile, const struct leaks_row *row, const char *app)
{
    char site[SITE_TEXT_SIZE];
    const char *class_name = profile_site(profile, row->sums.origin, app, site);
    return memory_format("%s (%s)", site, class_name);
}

static bool grows_unseen(const struct leaks *leaks)
{
    return leaks->heap_growth.bytes_per_hour > leaks->growth.bytes_per_hour * 1.001;
}

static char *outlook(const struct jvm_info *facts, const struct leaks *leaks)
{
    if (leaks->full_in_ms < 0 || facts->heap_max_bytes == 0)
        return memory_format("%s", "");
    struct words most = units_size((double)facts->heap_max_bytes);
    if (leaks->full_in_ms < 1000)
        return memory_format("; the heap of %s %s full", most.text, jvm_info_is_running(facts) ? "is" : "was");
    return memory_format(
        "; %s the heap of %s %s full in about %s",
        leaks->growing > 0 && grows_unseen(leaks) ? "with what grows outside the filter" : "at this rate", most.text,
        jvm_info_is_running(facts) ? "is" : "would have been", units_duration(leaks->full_in_ms).text);
}

static char *say_found(const struct profile *profile, const struct leaks *leaks, const char *app)
{
    const struct leaks_row *row = &leaks->rows[0];
    char *name = name_row(profile, leaks->rows, app), *end = outlook(&profile->facts, leaks);
    char *others = leaks->growing < 2
                       ? memory_format("%s", "")
                       : memory_format(", and all %zu growing sites together by %s", leaks->growing,
                                       units_change(leaks->growth.bytes_per_hour, leaks->growth.error, false).text);
    char *text = memory_format("%s has been growing for %s by %s an hour%s%s.", name,
                               units_duration((double)(leaks->to_ms - row->since_ms)).text,
                               units_change(row->rate.bytes_per_hour, row->rate.error, false).text, others, end);
    free(name);
    free(others);
    free(end);
    return text;
}

/* A no has a limit where a site keeps something, and too few samples show how much. */
static char *say_sparse(const struct profile *profile, const struct leaks *leaks, const char *app)
{
    const struct leaks_row *largest = NULL;
    for (const struct leaks_row *row = leaks->rows; row < leaks->rows + leaks->count; row++) {
        if (row->sparse && row->sums.oldest_ms >= LEAKS_KEPT_MS &&
            (!largest || row->sums.live.bytes > largest->sums.live.bytes))
            largest = row;
    }
    if (!largest)
        return memory_format("%s", "");
    const struct group_row *sums = &largest->sums;
    char *name = name_row(profile, largest, app);
    char *text = memory_format(" Too few samples of %s survive to judge it; it holds at most %s.", name,
                               units_size(sums->live.bytes + estimate_error(&sums->live, &sums->basis)).text);
    free(name);
    return text;
}

static char *say_elsewhere(const struct jvm_info *facts, const struct leaks *leaks)
{
    if (grows_unseen(leaks)) {
        char *end = outlook(facts, leaks);
        char *text = memory_format(", but the heap grows outside the filter%s", end);
        free(end);
        return text;
    }
    if (leaks->off_heap.bytes_per_hour <= 0)
        return memory_format("%s", "");
    return memory_format(", but the process grows outside the Java heap by %s an hour",
                         units_change(leaks->off_heap.bytes_per_hour, leaks->off_heap.error, false).text);
}

static char *say_none(const struct profile *profile, const struct leaks *leaks, const char *app)
{
    char *elsewhere = say_elsewhere(&profile->facts, leaks), *sparse = say_sparse(profile, leaks, app);
    char *text = memory_format("%s has been growing in the last %s%s.%s",
                               leaks->filtered ? "Nothing that matches the filter" : "No site", window(leaks).text,
                               elsewhere, sparse);
    free(elsewhere);
    free(sparse);
    return text;
}

static char *say_heap_full(const struct profile *profile, const struct leaks *leaks, const char *app)
{
    const struct leaks_row *largest = leaks->rows;
    for (const struct leaks_row *row = leaks->rows; row < leaks->rows + leaks->count; row++) {
        if (group_measure(&row->sums, GROUP_HELD).bytes > group_measure(&largest->sums, GROUP_HELD).bytes)
            largest = row;
    }
    struct estimate held = group_measure(&largest->sums, GROUP_HELD);
    char *name = name_row(profile, largest, app);
    char *text = memory_format("No verdict: the data can't tell a leak from a heap that is too small. %s holds the "
                               "most%s, %s.",
                               name, leaks->filtered ? " of what matches the filter" : "",
                               units_sum(&held, &largest->sums.basis).text);
    free(name);
    return text;
}

static char *say_too_short(const struct jvm_info *facts, const struct leaks *leaks)
{
    bool narrowed = facts->time_ms - facts->start_ms >= LEAKS_SPAN_MIN_MS && leaks->from_ms > facts->start_ms;
    return memory_format("Too little data: a verdict takes at least %s and this is only %s, so %s.",
                         units_duration(LEAKS_SPAN_MIN_MS).text, window(leaks).text,
                         narrowed                     ? "look at a longer time"
                         : jvm_info_is_running(facts) ? "ask again later"
                                                      : "let the program run for longer");
}

static const char *more_samples(const struct jvm_info *facts)
{
    if (!jvm_info_is_running(facts))
        return "let the program run for longer, or with a smaller interval among the agent's options";
    if (!facts->sampling)
        return "resume sampling with 'heapsamplectl start'";
    return "ask again later, or take more samples with a smaller 'heapsamplectl start --interval'";
}

static char *say_too_few(const struct profile *profile, const struct leaks *leaks, const char *app)
{
    char *name = name_row(profile, leaks->rows, app);
    char *text = memory_format("Too little data: %s may be growing, but too little or too briefly to tell, so %s.",
                               name, more_samples(&profile->facts));
    free(name);
    return text;
}

/* A snapshot of a running JVM can't tell whether that still runs, so the advice must suit both. */
static char *say_unconfirmed(const struct profile *profile, const struct leaks *leaks, const char *app)
{
    const char *advice = jvm_info_is_running(&profile->facts)
                             ? "'heapsamplectl leaks --gc' on the running JVM settles it at the price of one pause"
                             : "next time, 'heapsamplectl leaks --gc' while the JVM runs, or a System.gc() before it "
                               "ends, settles it at the price of one pause";
    if (leaks->answer == LEAKS_UNSEEN)
        return memory_format(
            "No verdict: each collection leaves more in use, but none has examined the newest objects; %s.", advice);
    if (leaks->count == 0 || leaks->rows[0].verdict != LEAKS_UNKNOWN || leaks->rows[0].rate.bytes_per_hour <= 0)
        return memory_format("No verdict, because the old generation was not collected in the last %s; %s.",
                             window(leaks).text, advice);
    char *name = name_row(profile, leaks->rows, app);
    struct leaks_rate rate = leaks->rows[0].rate;
    char *text = memory_format("No verdict: %s seems to grow by %s an hour, but that may be garbage until the old "
                               "generation is collected; %s.",
                               name, units_change(rate.bytes_per_hour, rate.error, false).text, advice);
    free(name);
    return text;
}

static char *say_answer(const struct profile *profile, const struct leaks *leaks, const char *app)
{
    switch (leaks->answer) {
    case LEAKS_FOUND:
        return say_found(profile, leaks, app);
    case LEAKS_NONE:
        return say_none(profile, leaks, app);
    case LEAKS_HEAP_FULL:
        return say_heap_full(profile, leaks, app);
    case LEAKS_TOO_SHORT:
        return say_too_short(&profile->facts, leaks);
    case LEAKS_UNSEEN:
    case LEAKS_UNCONFIRMED:
        return say_unconfirmed(profile, leaks, app);
    case LEAKS_TOO_FEW:
        return say_too_few(profile, leaks, app);
    case LEAKS_STOPPED:
        return memory_format("No verdict, because sampling %s stopped and new objects are not seen%s.",
                             jvm_info_is_running(&profile->facts) ? "is" : "was",
                             jvm_info_is_running(&profile->facts) ? "; 'heapsamplectl start' resumes it" : "");
    case LEAKS_NO_SAMPLES:
        break;
    }
    if (profile->samples.count > 0 || totals_of(profile).allocated.samples > 0)
        return memory_format("No verdict: no stack or class has the text of --filter.");
    return memory_format("Too little data: there are no samples, so %s.", more_samples(&profile->facts));
}

static char *say_outside(const struct profile *profile, const struct leaks *leaks)
{
    if (leaks->off_heap.bytes_per_hour <= 0)
        return NULL;
    char *pid =
        jvm_info_is_running(&profile->facts) ? memory_format("%" PRId64, profile->facts.pid) : memory_format("PID");
    char *text = memory_format(
        "The process grows outside the Java heap by %s an hour, where no sample can see it. Look at direct buffers "
        "('heapsamplectl top --filter DirectByteBuffer' shows who holds them), at metaspace ('jcmd %s VM.metaspace') "
        "and at the number of threads ('jcmd %s Thread.print'). In a JVM started with "
        "-XX:NativeMemoryTracking=summary, 'jcmd %s VM.native_memory' accounts for all three. What it does not "
        "explain is malloc in native code, such as an Inflater that is never closed.",
        units_change(leaks->off_heap.bytes_per_hour, leaks->off_heap.error, false).text, pid, pid, pid);
    free(pid);
    return text;
}

struct verdict verdict_open(const struct profile *profile, const struct options *options)
{
    static const char *const answers[] = {
        [LEAKS_FOUND] = "growing",           [LEAKS_NONE] = "none",
        [LEAKS_TOO_SHORT] = "too_short",     [LEAKS_NO_SAMPLES] = "no_samples",
        [LEAKS_UNCONFIRMED] = "unconfirmed", [LEAKS_TOO_FEW] = "too_few_samples",
        [LEAKS_STOPPED] = "stopped",         [LEAKS_UNSEEN] = "unconfirmed",
        [LEAKS_HEAP_FULL] = "heap_full",
    };
    struct leaks leaks = leaks_judge(profile, options_judging(options));
    return (struct verdict){
        .leaks = leaks,
        .settled = leaks.answer == LEAKS_FOUND || leaks.answer == LEAKS_NONE,
        .answer = answers[leaks.answer],
        .sentence = say_answer(profile, &leaks, options->text[OPTION_APP]),
        .outside = say_outside(profile, &leaks),
    };
}

void verdict_close(struct verdict *verdict)
{
    leaks_free(&verdict->leaks);
    free(verdict->sentence);
    free(verdict->outside);
}

void verdict_add_notes(struct notes *notes, const struct verdict *verdict, const struct jvm_info *facts)
{
    if (facts->attached && verdict->leaks.count > 0 && verdict->leaks.rows[0].verdict <= LEAKS_UNKNOWN)
        caveats_add_refill(notes);
}

bool verdict_rises(const struct leaks_row *row)
{
    return row->verdict == LEAKS_GROWING ||
           (row->verdict == LEAKS_UNKNOWN && row->rate.bytes_per_hour > row->rate.error);
}

struct verdict_site verdict_site_open(const struct profile *profile, const struct leaks_row *row, const char *app)
{
    char site[SITE_TEXT_SIZE];
    const char *class_name = profile_site(profile, row->sums.origin, app, site);
    uint32_t stack = profile->origins[row->sums.origin].stack;
    struct string_list frames = summary_stack(profile, stack);
    if (symtab_stack(&profile->symtab, stack).truncated)
        string_list_add(&frames, memory_format(RANKING_CUT));
    return (struct verdict_site){
        .site = memory_format("%s", site),
        .class_name = memory_format("%s", class_name),
        .stack = frames,
        .row = *row,
        .live_error = estimate_error(&row->sums.live, &row->sums.basis),
    };
}

void verdict_site_close(struct verdict_site *site)
{
    free(site->site);
    free(site->class_name);
    string_list_clear(&site->stack);
}
