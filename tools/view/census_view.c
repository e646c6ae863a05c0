#include "tools/view/census_view.h"

#include "profile/util/memory.h"
#include "tools/cli/units.h"
#include "tools/notes/path_words.h"
#include "wire/jdk_class.h"

#include <inttypes.h>
#include <stdlib.h>

/* What a screen has. */
enum {
    SCREEN_ROWS = 8,       /* of heavy ones */
    SCREEN_ROWS_LIGHT = 5, /* of those with 1% or more */
    SCREEN_ROWS_LEAST = 3, /* however light they are */
    SCREEN_SOFT_ROWS = 2,
    SCREEN_DIRECT_ROWS = 3, /* beyond the others */
    SCREEN_CLASSES = 20,
    LEAST_DIRECT_BYTES = 1 << 20,
    JDK_BYTES = 1 << 20, /* what any JVM holds by itself, which is much of a heap that is nearly empty */
    LONG_BEFORE_MS = 60 * 1000,
};

static uint64_t less(uint64_t whole, uint64_t part)
{
    return whole > part ? whole - part : 0;
}

static bool leads_in_direct_memory(const struct census *census, const struct wire_census_row *row)
{
    size_t ahead = 0;
    for (const struct wire_census_row *other = census->rows; other < census->rows + census->row_count; other++)
        ahead += other->direct_bytes > row->direct_bytes || (other->direct_bytes == row->direct_bytes && other < row);
    return ahead < SCREEN_DIRECT_ROWS && row->direct_bytes >= LEAST_DIRECT_BYTES &&
           row->direct_bytes >= census->totals.direct_bytes / 20;
}

bool census_view_is_heavy(const struct census_view *view, const struct wire_census_row *row)
{
    const struct census *census = view->census;
    const char *name = census_text(census, census->nodes[census_path_holder_of(census, (uint32_t)row->holder)].text);
    return row->bytes >= census->totals.bytes / 20 && (row->bytes >= JDK_BYTES || (*name && !wire_is_jdk_class(name)));
}

static bool is_shown(const struct census_view *view, const struct wire_census_row *row, size_t rank)
{
    if (view->options.by_class)
        return false;
    if (view->options.most_rows != CENSUS_VIEW_SCREEN)
        return rank < view->options.most_rows;
    size_t most = row->bytes >= view->census->totals.bytes / 100 ? SCREEN_ROWS_LIGHT : SCREEN_ROWS_LEAST;
    if (census_view_is_heavy(view, row))
        most = row->soft ? SCREEN_SOFT_ROWS : SCREEN_ROWS;
    else if (row->soft)
        most = 0;
    if (rank < most)
        return true;
    return leads_in_direct_memory(view->census, row);
}

/* On a screen, direct memory counts towards a row's place. */
static void add_row(const struct census_view *view, struct census_view_rows *rows, const struct wire_census_row *row)
{
    size_t at = rows->count++;
    for (; at > 0 && view->options.most_rows == CENSUS_VIEW_SCREEN; at--) {
        const struct wire_census_row *above = rows->items[at - 1];
        if (above->bytes + above->direct_bytes >= row->bytes + row->direct_bytes)
            break;
        rows->items[at] = above;
    }
    rows->items[at] = row;
    rows->other_bytes = less(rows->other_bytes, row->bytes);
}

static void choose_rows(struct census_view *view)
{
    const struct census *census = view->census;
    view->strong.bytes = view->strong.other_bytes = less(census->totals.bytes, census->totals.soft_bytes);
    view->soft.bytes = view->soft.other_bytes = census->totals.soft_bytes;
    for (const struct wire_census_row *row = census->rows; row < census->rows + census->row_count; row++) {
        struct census_view_rows *rows = row->soft ? &view->soft : &view->strong;
        if (is_shown(view, row, rows->count + rows->hidden))
            add_row(view, rows, row);
        else
            rows->hidden++;
    }
}

static void choose_classes(struct census_view *view)
{
    size_t most = view->options.most_rows == CENSUS_VIEW_SCREEN ? SCREEN_CLASSES : view->options.most_rows;
    view->other_class_bytes = view->census->totals.bytes;
    while (view->options.by_class && view->classes_shown < most && view->classes_shown + 1 < view->census->class_count)
        view->other_class_bytes = less(view->other_class_bytes, view->census->classes[++view->classes_shown].bytes);
}

static char *say_totals(const struct census *census, const struct jvm_info *facts)
{
    const struct wire_census_end *totals = &census->totals;
    double before_ms = (double)facts->time_ms - (double)census->time_ms;
    struct words age = {""}, direct = {""};
    if (before_ms >= LONG_BEFORE_MS)
        age = units_words(", %s before these figures", units_duration(before_ms).text);
    if (totals->direct_bytes >= LEAST_DIRECT_BYTES)
        direct = units_words(", which hold %s of direct memory", units_size((double)totals->direct_bytes).text);
    struct words pause = units_duration((double)totals->total_pause_us / 1000);
    if (totals->pauses > 1)
        pause = units_words("%.16s in %" PRIu64 " pauses", pause.text, totals->pauses);
    return memory_format("Census at %s%s%s: %s reachable in %s objects%s. It paused the JVM for %s, and took %s.",
                         units_time(census->time_ms).text, age.text,
                         census->cause == WIRE_CENSUS_HEAP_FULL ? ", as the heap was filling up" : "",
                         units_size((double)totals->bytes).text, units_count((double)totals->objects).text, direct.text,
                         pause.text, units_duration((double)totals->walk_us / 1000).text);
}

static void add_notes(struct census_view *view)
{
    const struct census *census = view->census;
    const struct estimate *unreached = &census->unreached;
    if (view->unexplained_bytes > census->heap_used / 100) {
        char *samples = unreached->samples < UNITS_FEW_SAMPLES
                            ? memory_format("%s", "")
                            : memory_format(" By the samples, %s of it had survived a collection.",
                                            units_sum(unreached, unreached).text);
        notes_add(&view->notes,
                  "%s was in use at the pause. The other %s is garbage not yet collected, or is held where the census "
                  "can't see.%s",
                  units_size((double)census->heap_used).text, units_size((double)view->unexplained_bytes).text, samples)
            ->label = "Heap";
        free(samples);
    }
    if (census->totals.unread > 0)
        notes_add(&view->notes,
                  "%" PRIu64 " of the references could not be followed, so what only those hold is missing.",
                  census->totals.unread);
}

struct census_view census_view_open(const struct profile *profile, const struct census *census,
                                    struct census_view_options options)
{
    struct census_view view = {
        .subject = subject_open(profile, NULL),
        .census = census,
        .options = options,
        .loaders = census_loaders_of(census),
        .unexplained_bytes = less(census->heap_used, census->totals.bytes),
        .sentence = say_totals(census, &profile->facts),
    };
    choose_rows(&view);
    choose_classes(&view);
    add_notes(&view);
    return view;
}

void census_view_close(struct census_view *view)
{
    subject_close(&view->subject);
    census_loaders_clear(&view->loaders);
    free(view->sentence);
    notes_clear(&view->notes);
}

bool census_view_is_notable(const struct census_loader_class *class)
{
    return class->count > 1 && !class->reflection;
}

char *census_view_headline(const struct census_view *view)
{
    double total = (double)view->census->totals.bytes;
    if (view->strong.count == 0)
        return memory_format("%s is reachable.", units_size(total).text);
    const struct wire_census_row *row = view->strong.items[0];
    char *path = path_words_take(census_path_of_row(view->census, row, HOLDERS_BRIEF), (struct path_form){0, true});
    char *sentence =
        row->direct_bytes > row->bytes
            ? memory_format("The heaviest holder has %s of direct memory: %s.",
                            units_size((double)row->direct_bytes).text, path)
            : memory_format("The heaviest holder has %s, %s of the reachable heap: %s.",
                            units_size((double)row->bytes).text, units_share((double)row->bytes, total).text, path);
    free(path);
    return sentence;
}
