#include "tools/view/holders_view.h"

#include "profile/util/memory.h"
#include "tools/cli/units.h"
#include "tools/notes/caveats.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    ROUGH_SAMPLES = 20 /* with fewer, a share may be off by over 20 points */
};

static bool has_shared_samples(const struct holders *holders)
{
    uint64_t counted = 0, drawn = 0;
    for (size_t i = 0; i < holders->chain_count; i++)
        counted += holders->chains[i].held.samples;
    for (uint32_t i = 0; i < holders->site_count; i++) {
        counted += holders->sites[i].unreachable.samples;
        drawn += holders->sites[i].drawn.samples;
    }
    return counted > drawn;
}

static bool has_unfound_holders(const struct holders *holders)
{
    for (const struct holders_site *site = holders->sites; site < holders->sites + holders->site_count; site++) {
        if (site->unreachable.samples > 0)
            return true;
    }
    return false;
}

static bool has_rough_shares(const struct holders *holders)
{
    for (const struct holders_site *site = holders->sites; site < holders->sites + holders->site_count; site++) {
        if (site->drawn.samples < ROUGH_SAMPLES && site->drawn.variance > 0)
            return true;
    }
    return false;
}

/* Only the search of earlier releases had these limits. */
static const char *why_partial(uint64_t end)
{
    switch (end) {
    case HOLDERS_END_PAUSE:
        return "a pause reached its limit. A larger --max-pause lets the search go further";
    case HOLDERS_END_MEMORY:
        return "the search reached its bound on memory. It needs less for one site, which --site names";
    case HOLDERS_END_PASSES:
        return "the search ran out of passes or of time before it came to a root. It gets further with one site, which "
               "--site names";
    default:
        return "the search found no root, as happens when references change between its pauses. Try again";
    }
}

static void add_limits_of_search(struct notes *notes, const struct holders *holders, bool partial)
{
    if (partial)
        notes_add(notes, "a chain that starts with (unknown) is partial: %s.", why_partial(holders->walk.end));
    else if (holders->walk.end != HOLDERS_END_DONE)
        notes_add(notes, "there may be more holders than these: %s.", why_partial(holders->walk.end));
    if (has_unfound_holders(holders))
        notes_add(notes,
                  "the search can't see what the finalizer queue, a ClassValue or an invokedynamic call site holds. "
                  "Objects with no holder found that are still there after --gc are held in some such way.");
}

static void add_limits_of_census(struct notes *notes, const struct holders *holders, bool unknown)
{
    if (unknown)
        notes_add(notes, "(unknown) stands for a part of a path, or a sample's address, that could not be read.");
    if (has_unfound_holders(holders))
        notes_add(notes, "no GC root leads to the objects whose holder was not found. They are dead or only weakly "
                         "held, or else held where the census can't see; --gc removes the dead ones first.");
}

static void add_notes(struct notes *notes, const struct holders *holders, bool by_census)
{
    bool unknown = false, soft = false;
    for (size_t i = 0; i < holders->chain_count; i++) {
        unknown |= !holders_is_complete(holders, &holders->chains[i]);
        soft |= holders_is_soft(holders, &holders->chains[i]);
    }
    if (by_census)
        add_limits_of_census(notes, holders, unknown);
    else
        add_limits_of_search(notes, holders, unknown);
    if (has_shared_samples(holders))
        notes_add(notes, "an object with several holders counts for each, so shares may add up to over 100%%.");
    if (has_rough_shares(holders))
        notes_add(notes, "a site with under %d samples has rough shares, and may have holders that none of them met.",
                  ROUGH_SAMPLES);
    if (soft)
        notes_add(notes, "the JVM clears a soft reference before it runs out of memory.");
    if (holders->young)
        notes_add(notes, "%s, so the sizes include young objects, and the garbage among them.",
                  caveats[CAVEAT_UNCOLLECTED].fact);
}

static char *say_pauses(const struct holders *holders)
{
    const struct holders_walk *walk = &holders->walk;
    struct words total = units_duration((double)walk->total_pause_us / 1000);
    if (walk->pauses == 0)
        return memory_format("did not pause the JVM");
    if (walk->pauses == 1)
        return memory_format("paused the JVM once, for %s", total.text);
    return memory_format("paused the JVM %" PRIu64 " times, for %s in all and %s at the longest", walk->pauses,
                         total.text, units_duration((double)walk->longest_pause_us / 1000).text);
}

struct holders_view holders_view_open(const struct profile *profile)
{
    const struct holders *holders = profile ? profile->holders : NULL;
    struct holders_view view = {.holders = holders};
    if (holders) {
        view.pauses = say_pauses(holders);
        /* The releases whose search was no census stored none. */
        add_notes(&view.notes, holders, profile->censuses.count > 0);
    }
    return view;
}

void holders_view_close(struct holders_view *view)
{
    free(view->pauses);
    notes_clear(&view->notes);
}
