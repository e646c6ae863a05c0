#include "profile/query/diff.h"

#include "profile/query/diff_match.h"
#include "profile/util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct comparison {
    const struct profile *profiles[DIFF_SIDES];
    struct group_options options;
    bool same_jvm;
    struct diff_match match;
    struct diff_row *rows;       /* those of `match` */
    struct estimate *unshared;   /* by row: the live samples whose noise does not cancel */
    double (*young)[DIFF_SIDES]; /* by row: the young bytes that may be live */
};

bool diff_is_same_jvm(const struct profile *before, const struct profile *after)
{
    return *before->facts.agent_id && strcmp(before->facts.agent_id, after->facts.agent_id) == 0;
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
    for (size_t i = 0; i < all->match.origins[side].count; i++) {
        const struct group_row *part = &all->match.origins[side].items[i];
        uint32_t id = all->match.row_of[side][part->origin] - 1;
        const struct diff_match_row *match = &all->match.rows[id];
        struct diff_row *row = &all->rows[id];
        row->several = (struct diff_several){match->lines, match->methods, match->classes};
        row->summed = match->lines || match->methods || match->classes;
        row->renamed = match->renamed;
        row->moved = match->moved || row->renamed || row->summed;
        all->young[id][side] += doubtful_young(part);
        if (side == DIFF_BEFORE)
            add_part(&row->before, &row->in_before, part);
        else
            add_part(&row->after, &row->in_after, part);
    }
}

/*
 * What a walk at the exit leaves young it could not reach, and the doubt is only whether `main` had held it. As much as
 * both runs have of that is no sign of a change.
 */
static void add_young(struct comparison *all)
{
    bool walked = all->profiles[DIFF_BEFORE]->facts.settled && all->profiles[DIFF_AFTER]->facts.settled;
    for (uint32_t id = 0; id < all->match.count; id++) {
        double alike = walked ? fmin(all->young[id][DIFF_BEFORE], all->young[id][DIFF_AFTER]) : 0;
        for (int side = 0; side < DIFF_SIDES; side++)
            add_doubt(&all->rows[id], side, false, all->young[id][side] - alike);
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
        uint32_t row = all->match.row_of[side][sample->origin];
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
    const struct estimate *sums[] = {&a->live, &b->live}, *bases[] = {&a->basis, &b->basis};
    row->live_error = estimate_change_error(&noise, sums, bases) + diff_doubt_bytes(row);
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
    for (uint32_t i = 0; i < all->match.count; i++) {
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

struct diff_rows diff_profiles(const struct profile *before, const struct profile *after, struct group_options options)
{
    struct comparison all = {
        .profiles = {before, after}, .options = options, .same_jvm = diff_is_same_jvm(before, after)};
    all.match = diff_match_open(all.profiles, options, all.same_jvm);
    all.rows = memory_new(all.match.count, sizeof *all.rows);
    all.unshared = memory_new(all.match.count, sizeof *all.unshared);
    all.young = memory_new(all.match.count, sizeof *all.young);
    for (int side = 0; side < DIFF_SIDES; side++) {
        fill_rows(&all, side);
        add_unshared(&all, side);
    }
    add_young(&all);
    struct diff_rows rows = finish(&all);
    diff_match_close(&all.match);
    free(all.unshared);
    free(all.young);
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
