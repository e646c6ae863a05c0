#include "profile/group.h"

#include "profile/memory.h"
#include "profile/site.h"

#include <stdlib.h>
#include <string.h>

static void add_garbage(struct group_row *row, const struct estimate *part, double lifetime_ms, int64_t death_ms)
{
    estimate_merge(&row->garbage, part);
    if (row->garbage.bytes > 0)
        row->lifetime_ms += (lifetime_ms - row->lifetime_ms) * part->bytes / row->garbage.bytes;
    if (death_ms > row->last_death_ms)
        row->last_death_ms = death_ms;
}

/* Until the ring has turned over it holds every death, which is better than draws from them. */
static bool uses_draws(const struct profile *profile, enum group_order order)
{
    return order == GROUP_FREQUENT && profile->recent.count != profile->collected.samples;
}

static void add_deaths(const struct profile *profile, enum group_order order, struct group_row *rows)
{
    const struct profile_deaths *store = uses_draws(profile, order) ? &profile->frequent : &profile->recent;
    for (size_t i = 0; i < store->count; i++) {
        const struct profile_death *death = &store->items[i];
        const struct profile_sample *sample = &death->sample;
        struct estimate part = {0};
        if (store == &profile->recent) {
            estimate_add(&part, sample->size, sample->live_weight);
        } else {
            part.samples = 1;
            part.bytes = profile->collected.bytes / (double)store->count;
            part.objects = sample->size ? part.bytes / (double)sample->size : 0;
        }
        double lifetime_ms = (double)death->death_ms - (double)sample->birth_ms;
        add_garbage(&rows[sample->origin], &part, lifetime_ms > 0 ? lifetime_ms : 0, death->death_ms);
    }
}

/* The binomial noise of the reservoir's draws, plus the row's share of the noise in the deaths drawn from. */
static double frequent_variance(const struct profile *profile, uint64_t entries)
{
    double draws = (double)profile->frequent.count, share = (double)entries / draws;
    double total = profile->collected.bytes;
    return total * total * share * (1 - share) / draws + share * profile->collected.variance;
}

static bool is_garbage(enum group_order order)
{
    return order == GROUP_RECENT || order == GROUP_FREQUENT;
}

static struct group_row *origin_rows(const struct profile *profile, enum group_order order)
{
    struct group_row *rows = memory_new(profile->origin_keys.count, sizeof *rows);
    for (uint32_t i = 0; i < profile->origin_keys.count; i++)
        rows[i] = (struct group_row){.origin = i, .allocated = profile->origins[i].allocated};
    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct profile_sample *sample = &profile->samples.items[i];
        struct group_row *row = &rows[sample->origin];
        estimate_add(profile_is_live(profile, sample) ? &row->live : &row->young, sample->size, sample->live_weight);
    }
    if (is_garbage(order))
        add_deaths(profile, order, rows);
    return rows;
}

static double weight_of(const struct group_row *row, enum group_order order)
{
    if (is_garbage(order))
        return row->garbage.bytes;
    if (order == GROUP_HELD)
        return row->live.bytes + row->young.bytes;
    return order == GROUP_LIVE ? row->live.bytes : row->allocated.bytes;
}

static int heavier_first(const void *left, const void *right, void *context)
{
    const struct group_row *a = left, *b = right;
    enum group_order order = *(const enum group_order *)context;
    if (weight_of(a, order) != weight_of(b, order))
        return weight_of(a, order) > weight_of(b, order) ? -1 : 1;
    if (a->allocated.bytes != b->allocated.bytes)
        return a->allocated.bytes > b->allocated.bytes ? -1 : 1;
    return (a->origin > b->origin) - (a->origin < b->origin);
}

/* The id in `keys` of the row that an origin belongs to. */
static uint32_t row_of(struct intern *keys, const struct profile *profile, uint32_t origin,
                       struct group_options options)
{
    if (options.by == GROUP_BY_STACK)
        return intern_add(keys, &origin, sizeof origin);
    struct {
        uint32_t class_name;
        char site[SITE_TEXT_SIZE];
    } key = {.class_name = profile->origins[origin].class_name};
    if (options.by == GROUP_BY_SITE)
        site_text(profile, profile->origins[origin].stack, options.app, key.site);
    return intern_add(keys, &key, sizeof key.class_name + strlen(key.site));
}

static void merge(struct group_row *row, const struct group_row *part)
{
    estimate_merge(&row->live, &part->live);
    estimate_merge(&row->young, &part->young);
    estimate_merge(&row->allocated, &part->allocated);
    add_garbage(row, &part->garbage, part->lifetime_ms, part->last_death_ms);
}

struct group_rows group_profile(const struct profile *profile, struct group_options options)
{
    size_t count = profile->origin_keys.count;
    struct group_row *items = origin_rows(profile, options.order);
    /* Sorted first, so that the origin that opens a row is its heaviest. Rows are then merged in place. */
    qsort_r(items, count, sizeof *items, heavier_first, &options.order);
    struct intern keys = {0};
    for (size_t i = 0; i < count; i++) {
        uint32_t known = keys.count;
        uint32_t row = row_of(&keys, profile, items[i].origin, options);
        if (row == known)
            items[row] = items[i];
        else
            merge(&items[row], &items[i]);
    }
    struct group_rows rows = {.items = items};
    struct estimate raised = profile_raised(profile);
    for (uint32_t i = 0; i < keys.count; i++) {
        items[i].basis = estimate_basis(&items[i].allocated, &raised);
        if (uses_draws(profile, options.order) && items[i].garbage.samples > 0)
            items[i].garbage.variance = frequent_variance(profile, items[i].garbage.samples);
        if ((is_garbage(options.order) ? items[i].garbage.samples : group_samples(&items[i])) > 0)
            items[rows.count++] = items[i];
    }
    intern_clear(&keys);
    qsort_r(rows.items, rows.count, sizeof *items, heavier_first, &options.order);
    return rows;
}

uint64_t group_samples(const struct group_row *row)
{
    uint64_t tracked = row->live.samples + row->young.samples;
    return row->allocated.samples > tracked ? row->allocated.samples : tracked;
}
