#include "profile/holders/holders_draw.h"

#include "profile/holders/holders_sites.h"
#include "profile/model/site_index.h"
#include "profile/util/memory.h"

#include <stdlib.h>
#include <string.h>

/* The samples of one site that may be drawn. */
struct pool {
    const struct heap_sample **items;
    size_t count, capacity;
    size_t share; /* how many of them to draw */
};

static double bytes_of(const struct heap_sample *sample)
{
    return (double)sample->size * sample->live_weight;
}

static void fill_pools(struct pool *pools, const struct profile *profile, struct group_rows rows, const char *app)
{
    struct intern keys = {0}; /* the first ids are the rows' indexes */
    struct site_key key;
    for (size_t row = 0; row < rows.count; row++)
        intern_add(&keys, &key, site_index_key(&key, profile, rows.items[row].origin, app));
    uint32_t *known = memory_new(profile->origin_keys.count, sizeof *known); /* by origin: its key's id plus one */
    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct heap_sample *sample = &profile->samples.items[i];
        if (sample->size == 0 || !(profile_is_live(profile, sample) || holders_sites_take_young(profile)))
            continue;
        if (!known[sample->origin])
            known[sample->origin] = 1 + intern_add(&keys, &key, site_index_key(&key, profile, sample->origin, app));
        if (known[sample->origin] > rows.count)
            continue;
        struct pool *pool = &pools[known[sample->origin] - 1];
        pool->items = memory_grow(pool->items, &pool->capacity, pool->count + 1, sizeof(void *));
        pool->items[pool->count++] = sample;
    }
    free(known);
    intern_clear(&keys);
}

/* Deals the places round, so that what a small site can't use goes to the others. */
static void share_out(struct pool *pools, size_t count)
{
    size_t left = HOLDERS_DRAWN_MAX;
    for (size_t round = 0; round < HOLDERS_DRAWN_MAX; round++) {
        for (size_t i = 0; i < count && left > 0; i++) {
            if (pools[i].share < pools[i].count) {
                pools[i].share++;
                left--;
            }
        }
    }
}

static void pick(struct holders_draw *draw, uint32_t site, const struct heap_sample *sample, double chance)
{
    draw->picks[draw->count++] = (struct holders_pick){sample->number, sample->size, site, sample->live_weight, chance};
}

/* Moves the samples that are certain from the pool to the draw. Returns the step for the rest. */
static double take_certain(struct holders_draw *draw, uint32_t site, struct pool *pool)
{
    double step = 0;
    for (size_t before = 0; pool->share > 0 && pool->count != before;) {
        double total = 0;
        for (size_t i = 0; i < pool->count; i++)
            total += bytes_of(pool->items[i]);
        step = pool->count > pool->share ? total / (double)pool->share : 0;
        before = pool->count;
        pool->count = 0;
        for (size_t i = 0; i < before; i++) {
            if (pool->share > 0 && bytes_of(pool->items[i]) >= step) {
                pick(draw, site, pool->items[i], 1);
                pool->share--;
            } else {
                pool->items[pool->count++] = pool->items[i];
            }
        }
    }
    return step;
}

/* The order is random, or a program that gives its objects to two holders in turn could fall in step with the draw. */
static void take_by_steps(struct holders_draw *draw, uint32_t site, struct pool *pool, double step,
                          unsigned short random[3])
{
    double ahead = erand48(random) * step;
    while (pool->share > 0 && pool->count > 0) {
        size_t at = (size_t)(erand48(random) * (double)pool->count);
        const struct heap_sample *sample = pool->items[at];
        pool->items[at] = pool->items[--pool->count];
        ahead -= bytes_of(sample);
        if (ahead < 0) {
            pick(draw, site, sample, bytes_of(sample) / step);
            pool->share--;
            ahead += step;
        }
    }
}

static int by_number(const void *left, const void *right)
{
    const struct holders_pick *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

static void add_site(struct holders *holders, const struct profile *profile, const struct group_row *row,
                     const char *app)
{
    char text[SITE_TEXT_SIZE];
    const char *class_name = profile_site(profile, row->origin, app, text);
    struct holders_site *site = &holders->sites[holders->site_count++];
    *site = (struct holders_site){.live = row->live, .basis = row->basis};
    site->site = holders_add_text(holders, text, strlen(text));
    site->class_name = holders_add_text(holders, class_name, strlen(class_name));
}

void holders_draw(struct holders_draw *draw, struct holders *holders, const struct profile *profile,
                  struct group_rows rows, const char *app, uint64_t seed)
{
    unsigned short random[] = {(unsigned short)seed, (unsigned short)(seed >> 16), (unsigned short)(seed >> 32)};
    struct pool pools[HOLDERS_SITES_MAX] = {0};
    fill_pools(pools, profile, rows, app);
    share_out(pools, rows.count);
    draw->count = 0;
    holders->young = holders_sites_take_young(profile);
    for (uint32_t site = 0; site < rows.count; site++) {
        add_site(holders, profile, &rows.items[site], app);
        double step = take_certain(draw, site, &pools[site]);
        take_by_steps(draw, site, &pools[site], step, random);
        free(pools[site].items);
    }
    qsort(draw->picks, draw->count, sizeof *draw->picks, by_number);
    for (const struct holders_pick *at = draw->picks; at < draw->picks + draw->count; at++)
        estimate_add(&holders->sites[at->site].drawn, at->size, at->weight / at->chance);
}

/* The second draw has a fixed size, so only the way in which it splits is noise. That term is Hajek's. */
struct estimate holders_draw_estimate(const struct holders_draw *draw, uint32_t site, const struct holders_set *set)
{
    struct estimate sum = {0};
    double inside = 0, outside = 0, step = 0;
    for (size_t i = 0; i < draw->count; i++) {
        const struct holders_pick *at = &draw->picks[i];
        if (at->site != site)
            continue;
        *(set->has[i] ? &inside : &outside) += 1 - at->chance;
        if (!set->has[i])
            continue;
        struct estimate one = {0};
        estimate_add(&one, at->size, at->weight);
        estimate_merge(&sum, &(struct estimate){.samples = 1,
                                                .bytes = one.bytes / at->chance,
                                                .objects = one.objects / at->chance,
                                                .variance = one.variance / at->chance});
        if (at->chance < 1)
            step = one.bytes / at->chance;
    }
    if (inside > 0)
        sum.variance += step * step * inside * outside / (inside + outside);
    return sum;
}
