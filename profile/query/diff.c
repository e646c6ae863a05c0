/*
 * Every origin has two keys: its *text*, which is what a row shows, and its *family*, which is that without the line
 * numbers. A family gives a row for each text, unless its lines have moved: then it is one row.
 */
#include "profile/query/diff.h"

#include "profile/model/site.h"
#include "profile/query/diff_places.h"
#include "profile/util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct text {
    uint32_t family;
    bool in[DIFF_SIDES];
};

struct family {
    uint32_t texts[DIFF_SIDES], shared; /* how many texts each side has, and both have */
    bool edited;                        /* it has a frame in a class whose lines have moved */
    uint32_t first_text;                /* whose row it takes when it is one row */
};

struct comparison {
    const struct profile *profiles[DIFF_SIDES];
    struct group_options options;
    bool same_jvm;
    struct diff_places places;
    struct intern text_keys, family_keys;
    struct text *texts;
    struct family *families;
    struct group_rows origins[DIFF_SIDES]; /* those that pass the filter, heaviest first */
    uint32_t *row_of[DIFF_SIDES];          /* by origin: one more than its text, and later than its row; else 0 */
    struct diff_row *rows;                 /* by text */
    struct estimate *unshared;             /* by row: the live samples whose noise does not cancel */
};

static bool is_same_jvm(const struct jvm_info *a, const struct jvm_info *b)
{
    return *a->agent_id && strcmp(a->agent_id, b->agent_id) == 0;
}

/* A new key: the class, whether the stack is cut, and then `*depth` places. */
static uint32_t *key_of(struct comparison *all, int side, uint32_t origin, uint32_t *depth)
{
    const struct profile *profile = all->profiles[side];
    struct symtab_stack stack = symtab_stack(&profile->symtab, profile->origins[origin].stack);
    const char *class_name = symtab_string(&profile->symtab, profile->origins[origin].class_name);
    uint32_t *key = memory_new((size_t)stack.depth + 3, sizeof *key);
    key[0] = intern_add(&all->places.names, class_name, strlen(class_name));
    *depth = 0;
    if (all->options.by == GROUP_BY_STACK) {
        key[1] = stack.truncated;
        for (; *depth < stack.depth; ++*depth)
            key[2 + *depth] = all->places.of_frame[side][stack.frames[*depth]];
    } else if (all->options.by == GROUP_BY_SITE) {
        char site[SITE_TEXT_SIZE];
        profile_site(profile, origin, all->options.app, site);
        key[2 + (*depth)++] = diff_places_add(&all->places, site);
    }
    return key;
}

static void add_origin(struct comparison *all, int side, uint32_t origin)
{
    uint32_t depth = 0;
    uint32_t *key = key_of(all, side, origin, &depth);
    size_t size = ((size_t)depth + 2) * sizeof *key;
    uint32_t id = intern_add(&all->text_keys, key, size);
    bool edited = false;
    for (uint32_t *place = key + 2; place < key + 2 + depth; place++) {
        edited |= all->places.items[*place].moved;
        *place = all->places.items[*place].method;
    }
    struct text *text = &all->texts[id];
    uint32_t known = all->family_keys.count;
    text->family = intern_add(&all->family_keys, key, size);
    free(key);
    struct family *family = &all->families[text->family];
    if (text->family == known)
        *family = (struct family){.edited = edited, .first_text = id};
    if (!text->in[side]) {
        text->in[side] = true;
        family->texts[side]++;
        family->shared += text->in[!side];
    }
    all->row_of[side][origin] = id + 1;
}

/* Where lines may have moved, equal texts prove nothing: one line may have taken another's number. */
static bool is_one_row(const struct comparison *all, const struct family *family)
{
    uint32_t before = family->texts[DIFF_BEFORE], after = family->texts[DIFF_AFTER];
    if (all->same_jvm || before == 0 || after == 0 || (family->shared == before && family->shared == after))
        return false;
    return family->edited || (family->shared == 0 && all->options.by == GROUP_BY_SITE);
}

static void add_part(struct group_row *sum, bool *present, const struct group_row *part)
{
    if (*present)
        group_merge(sum, part);
    else
        *sum = *part;
    *present = true;
}

/* Those that later collections may find to be live: as many as are live now, and a share that the deaths so far allow.
 */
static double doubtful_young(const struct group_row *origin)
{
    double deaths = (double)origin->allocated.samples - (double)(origin->live.samples + origin->young.samples);
    return fmin(origin->young.bytes, origin->live.bytes + origin->young.bytes * 3 / fmax(3, deaths));
}

/* What a side counts and may not hold, or holds and may not count. */
static void add_doubt(struct diff_row *row, int side, bool overcounted, double bytes)
{
    *((side == DIFF_AFTER) == overcounted ? &row->doubt.too_high : &row->doubt.too_low) += bytes;
}

static void fill_rows(struct comparison *all, int side)
{
    for (size_t i = 0; i < all->origins[side].count; i++) {
        const struct group_row *part = &all->origins[side].items[i];
        uint32_t *id = &all->row_of[side][part->origin];
        const struct family *family = &all->families[all->texts[*id - 1].family];
        bool moved = is_one_row(all, family);
        if (moved)
            *id = family->first_text + 1;
        struct diff_row *row = &all->rows[*id - 1];
        row->moved = moved;
        add_doubt(row, side, false, doubtful_young(part));
        row->summed = moved && family->texts[DIFF_BEFORE] + family->texts[DIFF_AFTER] > 2;
        if (side == DIFF_BEFORE)
            add_part(&row->before, &row->in_before, part);
        else
            add_part(&row->after, &row->in_after, part);
    }
}

/* The same sample in the other profile, if it is live there. */
static const struct heap_sample *twin_of(const struct profile *other, uint64_t number)
{
    const struct heap_samples *samples = &other->samples;
    size_t at = heap_samples_below(samples, number);
    bool found = at < samples->count && samples->items[at].number == number;
    return found && profile_is_live(other, &samples->items[at]) ? &samples->items[at] : NULL;
}

/* A sample that both sides hold is noisy only by as much as the cap has raised its weight in between. */
static void add_unshared(struct comparison *all, int side)
{
    const struct profile *profile = all->profiles[side];
    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct heap_sample *sample = &profile->samples.items[i];
        uint32_t row = all->row_of[side][sample->origin];
        if (row == 0 || !profile_is_live(profile, sample))
            continue;
        const struct heap_sample *twin = all->same_jvm ? twin_of(all->profiles[!side], sample->number) : NULL;
        double size = (double)sample->size, weight = sample->live_weight;
        bool outlived = side == DIFF_BEFORE && twin && profile_is_confirmed(all->profiles[DIFF_AFTER], twin);
        if (!profile_is_confirmed(profile, sample) && !outlived)
            add_doubt(&all->rows[row - 1], side, true, size * weight);
        if (!twin) {
            estimate_add(&all->unshared[row - 1], sample->size, weight);
        } else if (weight > twin->live_weight) {
            all->unshared[row - 1].bytes += size * weight;
            all->unshared[row - 1].variance += size * size * weight * (weight - twin->live_weight);
        }
    }
}

/* Within one JVM the later totals contain the earlier ones, unless a reset came between. */
static struct estimate allocation_noise(const struct comparison *all, const struct diff_row *row)
{
    const struct estimate *a = &row->before.allocated, *b = &row->after.allocated;
    bool nested = all->same_jvm &&
                  all->profiles[DIFF_BEFORE]->facts.totals_since_ms == all->profiles[DIFF_AFTER]->facts.totals_since_ms;
    double sign = nested ? -1 : 1;
    return (struct estimate){.bytes = fabs(b->bytes + sign * a->bytes),
                             .variance = fabs(b->variance + sign * a->variance)};
}

static void judge(const struct comparison *all, struct diff_row *row, const struct estimate *unshared,
                  const struct estimate raised[DIFF_SIDES])
{
    struct group_row *a = &row->before, *b = &row->after;
    a->basis = estimate_basis(&a->allocated, &raised[DIFF_BEFORE]);
    b->basis = estimate_basis(&b->allocated, &raised[DIFF_AFTER]);
    struct estimate allocation = allocation_noise(all, row), noise = *unshared;
    noise.least_sample = fmax(a->live.least_sample, b->live.least_sample);
    row->live_error =
        fmax(estimate_error(&noise, &a->basis), estimate_error(&noise, &b->basis)) + diff_doubt_bytes(row);
    row->allocated_error = fmax(estimate_error(&allocation, &a->allocated), estimate_error(&allocation, &b->allocated));
    bool live = all->options.order != GROUP_ALLOCATED;
    row->change = live ? b->live.bytes - a->live.bytes : b->allocated.bytes - a->allocated.bytes;
    row->error = live ? row->live_error : row->allocated_error;
    row->noise = live ? noise : allocation;
}

static double bytes_of(const struct diff_row *row, enum group_order order)
{
    return order == GROUP_ALLOCATED ? row->before.allocated.bytes + row->after.allocated.bytes
                                    : row->before.live.bytes + row->after.live.bytes;
}

static int larger_change_first(const void *left, const void *right, void *context)
{
    const struct diff_row *a = left, *b = right;
    enum group_order order = *(const enum group_order *)context;
    if (fabs(a->change) != fabs(b->change))
        return fabs(a->change) > fabs(b->change) ? -1 : 1;
    return (bytes_of(a, order) < bytes_of(b, order)) - (bytes_of(a, order) > bytes_of(b, order));
}

static struct diff_rows finish(struct comparison *all)
{
    struct diff_rows rows = {.items = all->rows, .same_jvm = all->same_jvm};
    const struct estimate raised[] = {profile_raised(all->profiles[DIFF_BEFORE]),
                                      profile_raised(all->profiles[DIFF_AFTER])};
    struct estimate unshared = {0};
    for (uint32_t i = 0; i < all->text_keys.count; i++) {
        struct diff_row *row = &all->rows[i];
        judge(all, row, &all->unshared[i], raised);
        add_part(&rows.total.before, &rows.total.in_before, &row->before);
        add_part(&rows.total.after, &rows.total.in_after, &row->after);
        estimate_merge(&unshared, &all->unshared[i]);
        rows.total.doubt.too_high += row->doubt.too_high;
        rows.total.doubt.too_low += row->doubt.too_low;
        if (bytes_of(row, all->options.order) > 0)
            rows.items[rows.count++] = *row;
    }
    judge(all, &rows.total, &unshared, raised);
    qsort_r(rows.items, rows.count, sizeof *rows.items, larger_change_first, &all->options.order);
    return rows;
}

static void release(struct comparison *all)
{
    diff_places_clear(&all->places);
    intern_clear(&all->text_keys);
    intern_clear(&all->family_keys);
    free(all->texts);
    free(all->families);
    free(all->unshared);
    for (int side = 0; side < DIFF_SIDES; side++) {
        free(all->origins[side].items);
        free(all->row_of[side]);
    }
}

struct diff_rows diff_profiles(const struct profile *before, const struct profile *after, struct group_options options)
{
    size_t most = (size_t)before->origin_keys.count + after->origin_keys.count;
    struct comparison all = {
        .profiles = {before, after},
        .options = options,
        .same_jvm = is_same_jvm(&before->facts, &after->facts),
        .texts = memory_new(most, sizeof *all.texts),
        .families = memory_new(most, sizeof *all.families),
    };
    diff_places_fill(&all.places, all.profiles);
    options.by = GROUP_BY_STACK;
    for (int side = 0; side < DIFF_SIDES; side++) {
        all.origins[side] = group_profile(all.profiles[side], options);
        all.row_of[side] = memory_new(all.profiles[side]->origin_keys.count, sizeof *all.row_of[side]);
        for (size_t i = 0; i < all.origins[side].count; i++)
            add_origin(&all, side, all.origins[side].items[i].origin);
    }
    all.rows = memory_new(all.text_keys.count, sizeof *all.rows);
    all.unshared = memory_new(all.text_keys.count, sizeof *all.unshared);
    for (int side = 0; side < DIFF_SIDES; side++) {
        fill_rows(&all, side);
        add_unshared(&all, side);
    }
    struct diff_rows rows = finish(&all);
    release(&all);
    return rows;
}

double diff_doubt_bytes(const struct diff_row *row)
{
    return fmax(row->doubt.too_high, row->doubt.too_low);
}

bool diff_within_error(const struct diff_row *row)
{
    return fabs(row->change) <= row->error;
}
