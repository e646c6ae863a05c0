#include "profile/model/limits.h"

#include <math.h>

double limits_heap_bytes(const struct profile *profile)
{
    const struct jvm_info *facts = &profile->facts;
    if (*facts->kind)
        return 0;
    if (facts->peak_unexamined_bytes > 0)
        return (double)facts->heap_max_bytes;
    if (facts->settled || !jvm_info_has_live(facts))
        return (double)facts->heap_used_bytes;
    return (double)facts->heap_after_collection_bytes;
}

static struct estimate_limits limits_in(const struct profile *profile, double heap, const struct estimate *all)
{
    /* Samples that seem to explain all of the heap still don't prove that a site holds nothing. */
    double slack = fmax(0, heap - all->bytes) + 3 * (double)profile->facts.interval;
    return (struct estimate_limits){.heap = heap, .slack = slack, .variance = all->variance};
}

struct limits limits_of_heap(const struct profile *profile)
{
    struct estimate live = {0}, held = {0};
    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct heap_sample *sample = &profile->samples.items[i];
        heap_sample_hold(&held, sample);
        if (profile_is_live(profile, sample))
            heap_sample_hold(&live, sample);
    }
    double heap = limits_heap_bytes(profile);
    return (struct limits){limits_in(profile, heap, &live),
                           limits_in(profile, fmax(heap, (double)profile->facts.heap_used_bytes), &held)};
}

bool limits_has_all_allocation(const struct profile *profile)
{
    return profile->facts.dropped_samples == 0 && profile->facts.totals_since_ms <= profile->facts.start_ms;
}

void limits_apply(const struct profile *profile, const struct limits *limits, const struct estimate *allocated,
                  struct estimate *live, struct estimate *young)
{
    live->limits = limits->live;
    young->limits = limits->held;
    live->limits.most = young->limits.most = limits_of_allocation(profile, allocated, live->samples + young->samples);
}

double limits_of_allocation(const struct profile *profile, const struct estimate *allocated, uint64_t held)
{
    bool known = limits_has_all_allocation(profile) && allocated->samples >= held;
    return known ? allocated->bytes + estimate_error(allocated, allocated) : 0;
}
