#include "profile/model/peak.h"

#include "profile/util/memory.h"

#include <stdlib.h>

#define BURST_SHARE 0.75 /* churn that has filled the young generation twice holds about half of its total */

void peak_free(struct peak *peak)
{
    if (!peak)
        return;
    free(peak->gone.items);
    free(peak->totals);
    free(peak->recent.items);
    free(peak->frequent.items);
    free(peak);
}

void peak_add_total(struct peak *peak, const struct peak_total *total)
{
    peak->totals = memory_grow(peak->totals, &peak->total_capacity, peak->total_count + 1, sizeof *total);
    peak->totals[peak->total_count++] = *total;
}

bool peak_holds(const struct peak *peak, const struct heap_sample *sample)
{
    return sample->number <= (uint64_t)peak->facts[JVM_INFO_PEAK_LAST_NUMBER];
}

bool peak_is_burst(const struct heap_origin *origin, double held_bytes)
{
    return held_bytes >= BURST_SHARE * origin->allocated.bytes;
}

double peak_burst_of(const struct heap_origin *origins, const struct peak_total *total)
{
    return peak_is_burst(&origins[total->origin], total->held_bytes) ? total->burst_bytes : 0;
}

double peak_height(const struct heap_origin *origins, const struct peak *peak)
{
    if (!peak)
        return 0;
    double height = peak->live_bytes;
    for (size_t i = 0; i < peak->total_count; i++)
        height += peak_burst_of(origins, &peak->totals[i]);
    return height;
}

size_t peak_measure(const struct peak *peak)
{
    if (!peak)
        return 0;
    return sizeof *peak + peak->gone.capacity * sizeof *peak->gone.items + peak->total_capacity * sizeof *peak->totals +
           (peak->recent.capacity + peak->frequent.capacity) * sizeof(struct heap_death);
}
