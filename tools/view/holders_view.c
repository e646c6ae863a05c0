#include "tools/view/holders_view.h"

#include "profile/holders/holders_path.h"
#include "profile/query/summary.h"
#include "profile/util/memory.h"
#include "tools/view/ranking.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    USUAL_CHAINS = 5, /* for each site */
    APPENDED_CHAINS = 3,
    ROUGH_SAMPLES = 20, /* with fewer, a share may be off by over 20 points */
    SHARE_WIDTH = 5,
    PATH_COLUMN = SHARE_WIDTH + 2,
};

/* Lines break before an arrow, and never within a link. */
static void print_chain(const struct holders *holders, const struct holders_chain *chain, FILE *out)
{
    const char *arrow = layout_has_unicode() ? "→" : "->";
    struct texts path = holders_path(holders, chain, HOLDERS_BRIEF);
    size_t width = layout_width(out), column = PATH_COLUMN;
    fprintf(out, "%*s  ", SHARE_WIDTH, units_share(chain->held.bytes, holders->sites[chain->site].live.bytes).text);
    for (size_t i = 0; i < path.count; i++) {
        const char *link = path.items[i];
        size_t length = layout_measure(link) + (i > 0 ? layout_measure(arrow) + 2 : 0);
        if (i > 0 && column + length > width) {
            column = PATH_COLUMN + 1;
            fprintf(out, "\n%*s", (int)column, "");
        }
        if (i > 0)
            fprintf(out, " %s ", arrow);
        fputs(link, out);
        column += length;
    }
    fputc('\n', out);
    texts_clear(&path);
}

static void print_site(const struct holders *holders, uint32_t index, size_t most, FILE *out)
{
    const struct holders_site *site = &holders->sites[index];
    fprintf(out, "%s %s   %s\n", holders_text(holders, site->site), holders_text(holders, site->class_name),
            view_estimate(&site->live, &site->basis).text);
    size_t count = 0;
    for (size_t i = 0; i < holders->chain_count; i++) {
        if (holders->chains[i].site == index && count++ < most)
            print_chain(holders, &holders->chains[i], out);
    }
    if (count > most)
        layout_paragraph(out, PATH_COLUMN, "%*s(%zu more; -n of 'heapsamplectl holders' shows them)", PATH_COLUMN, "",
                         count - most);
    if (site->unreachable.samples > 0)
        layout_paragraph(out, PATH_COLUMN, "%*s  holder not found", SHARE_WIDTH,
                         units_share(site->unreachable.bytes, site->live.bytes).text);
}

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

static const char *why_partial(uint64_t end)
{
    switch (end) {
    case WIRE_WALK_PAUSE:
        return "a pause reached its limit. A larger --max-pause lets the search go further";
    case WIRE_WALK_MEMORY:
        return "the search reached its bound on memory. It needs less for one site, which --site names";
    case WIRE_WALK_PASSES:
        return "the search ran out of passes or of time before it came to a root. It gets further with one site, which "
               "--site names";
    default:
        return "the search found no root, as happens when references change between its pauses. Try again";
    }
}

void holders_view_print_notes(const struct holders *holders, FILE *out)
{
    bool partial = false, soft = false;
    for (size_t i = 0; i < holders->chain_count; i++) {
        partial |= !holders_is_complete(holders, &holders->chains[i]);
        soft |= holders_is_soft(holders, &holders->chains[i]);
    }
    if (partial)
        VIEW_NOTE(out, "a chain that starts with (unknown) is partial: %s.", why_partial(holders->walk.end));
    else if (holders->walk.end != WIRE_WALK_DONE)
        VIEW_NOTE(out, "there may be more holders than these: %s.", why_partial(holders->walk.end));
    if (has_unfound_holders(holders))
        VIEW_NOTE(out,
                  "the search can't see what the finalizer queue, a ClassValue or an invokedynamic call site holds. "
                  "Objects with no holder found that are still there after --gc are held in some such way.");
    if (has_shared_samples(holders))
        VIEW_NOTE(out, "an object with several holders counts for each, so shares may add up to over 100%%.");
    if (has_rough_shares(holders))
        VIEW_NOTE(out, "a site with under %d samples has rough shares, and may have holders that none of them met.",
                  ROUGH_SAMPLES);
    if (soft)
        VIEW_NOTE(out, "the JVM clears a soft reference before it runs out of memory.");
    if (holders->young)
        VIEW_NOTE(out, "no collection had run, so the sizes include young objects, and the garbage among them.");
}

char *holders_view_pauses(const struct holders *holders)
{
    const struct wire_walk *walk = &holders->walk;
    struct words total = units_duration((double)walk->total_pause_us / 1000);
    if (walk->pauses == 0)
        return memory_format("did not pause the JVM");
    if (walk->pauses == 1)
        return memory_format("paused the JVM once, for %s", total.text);
    return memory_format("paused the JVM %" PRIu64 " times, for %s in all and %s at the longest", walk->pauses,
                         total.text, units_duration((double)walk->longest_pause_us / 1000).text);
}

static void print_result(const struct holders *holders, size_t most, FILE *out)
{
    layout_paragraph(out, 0, "Holders, as searched at %s:", units_time(holders->time_ms).text);
    for (uint32_t site = 0; site < holders->site_count; site++) {
        fputc('\n', out);
        print_site(holders, site, most, out);
    }
    fputc('\n', out);
    holders_view_print_notes(holders, out);
}

void holders_view_print(const struct profile *profile, const struct options *options, FILE *out)
{
    json_t *summary = view_summary_json(profile);
    size_t most = view_rows_shown(options, SIZE_MAX, USUAL_CHAINS);
    if (options->text[OPTION_JSON]) {
        json_object_update_new(summary, holders_json(profile->holders, most));
        view_dump(summary, out);
    } else {
        view_print_heading(summary, out);
        print_result(profile->holders, most, out);
    }
    json_decref(summary);
}

void holders_view_append(const struct profile *profile, FILE *out)
{
    if (!profile->holders)
        return;
    fputc('\n', out);
    print_result(profile->holders, APPENDED_CHAINS, out);
}

void holders_view_annotate(json_t *json, const struct profile *profile)
{
    json_object_set_new(json, "holders", profile->holders ? holders_json(profile->holders, SIZE_MAX) : json_null());
}
