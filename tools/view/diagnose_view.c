#include "tools/view/diagnose_view.h"

#include "profile/util/memory.h"
#include "tools/cli/units.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    TEXT_HOLDERS = 3,
    FULL_PERCENT = 93,
    LEVEL_BYTES = 256 * 1024, /* so much comes and goes with a server's requests and buffers */
};

static double strong_bytes(const struct census *census)
{
    return (double)census->totals.bytes - (double)census->totals.soft_bytes;
}

bool diagnose_view_is_full(const struct profile *profile)
{
    const struct census *census = census_latest(&profile->censuses);
    return census && census->heap_max > 0 && strong_bytes(census) >= (double)census->heap_max * FULL_PERCENT / 100;
}

/* The first of the watch, or NULL. */
static const struct census *first_census(const struct censuses *censuses, const struct diagnose_watch *watch)
{
    for (size_t i = 0; i < censuses->count; i++) {
        if (censuses->items[i]->time_ms >= watch->from_ms)
            return censuses->items[i];
    }
    return NULL;
}

/* An idle JVM gives no samples, and a slow one too few, but two censuses show exactly that it has gained nothing. */
static bool is_level(const struct census_diff *diff)
{
    if (!diff->censuses[CENSUS_BEFORE] ||
        diff->censuses[CENSUS_AFTER]->time_ms - diff->censuses[CENSUS_BEFORE]->time_ms < LEAKS_SPAN_MIN_MS)
        return false;
    for (size_t i = 0; i < diff->count; i++) {
        if (census_diff_change(&diff->rows[i]).bytes > LEVEL_BYTES)
            return false;
    }
    return census_diff_change(&diff->total).bytes <= LEVEL_BYTES;
}

static void reword(struct diagnose_view *view)
{
    struct verdict *verdict = &view->leaks.verdict;
    const struct leaks *leaks = &verdict->leaks;
    const struct census *census = view->census.census;
    char *sentence = NULL;
    if (leaks->answer == LEAKS_FOUND)
        return;
    if (census && (leaks->answer == LEAKS_HEAP_FULL || diagnose_view_is_full(view->leaks.profile))) {
        verdict->settled = false;
        verdict->answer = "heap_full";
        char *holder = census_view_headline(&view->census);
        sentence = memory_format("The heap is full, so a leak has no room to show. %s", holder);
        free(holder);
    } else if (!verdict->settled && leaks->findings.count == 0 && is_level(&view->change.diff)) {
        verdict->settled = true;
        verdict->answer = "none";
        sentence = memory_format("Nothing in the heap%s has been growing in the last %s.",
                                 view->leaks.profile->facts.memory_ms > 0 && !verdict->outside ? " or outside it" : "",
                                 units_duration((double)(leaks->to_ms - view->watch->from_ms)).text);
    } else {
        return;
    }
    free(verdict->sentence);
    verdict->sentence = sentence;
}

static void add_notes(struct diagnose_view *view)
{
    const struct diagnose_watch *watch = view->watch;
    const struct jvm_info *facts = &view->leaks.profile->facts;
    const struct census *census = view->census.census;
    bool running = jvm_info_is_running(facts);
    if (!running)
        notes_add(&view->notes, "the JVM %s %s.",
                  strcmp(facts->state, FACT_LOST) == 0 ? "was killed or crashed; its last report was at" : "exited at",
                  units_time(facts->time_ms).text);
    if (running && watch->sampling_refusal)
        notes_add(&view->notes, "no line is known, since %s.", watch->sampling_refusal);
    if (running && watch->native_refusal)
        notes_add(&view->notes, "no line outside the heap is known, since %s.", watch->native_refusal);
    if (running && watch->census_refusal)
        notes_add(&view->notes, "%s, since %s.", census ? "the last census is missing" : "no holder is known",
                  watch->census_refusal);
    else if (running && !census && facts->pauseless_gc)
        notes_add(&view->notes,
                  "no holder is known, since under ZGC a census pauses the JVM for its whole walk; 'heapsamplectl "
                  "census %" PRId64 "' says for how long, and --max-pause accepts it.",
                  facts->pid);
    verdict_add_notes(&view->notes, &view->leaks.verdict, facts);
}

struct diagnose_view diagnose_view_open(const struct profile *profile, const struct diagnose_watch *watch,
                                        const struct options *options)
{
    struct diagnose_view view = {.watch = watch, .leaks = leaks_view_open(profile, options, VERDICT_WATCHED)};
    const struct census *first = first_census(&profile->censuses, watch), *last = census_latest(&profile->censuses);
    if (first)
        view.census = census_view_open(
            profile, last, (struct census_view_options){.most_rows = options_most_rows(options, TEXT_HOLDERS)});
    if (first && first != last)
        view.change = census_diff_view_open(first, last, options_most_rows(options, 1), !options->text[OPTION_JSON]);
    reword(&view);
    add_notes(&view);
    return view;
}

void diagnose_view_close(struct diagnose_view *view)
{
    leaks_view_close(&view->leaks);
    census_view_close(&view->census);
    census_diff_view_close(&view->change);
    notes_clear(&view->notes);
}
