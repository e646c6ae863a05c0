#include "agent/ledger/tracked.h"

#include <math.h>

static double bytes_of(const struct tracked *sample)
{
    return (double)sample->size * sample->live_weight;
}

size_t tracked_headroom(size_t cap)
{
    return cap / 2;
}

double tracked_admission(size_t count, size_t cap)
{
    /* The first half of the headroom is free: an eviction that comes in time costs less variance than this does. */
    size_t room = cap + tracked_headroom(cap) - count;
    double share = fmin(1, 2 * (double)room / (double)tracked_headroom(cap));
    return share * share * share;
}

double tracked_threshold(const struct tracked *samples, size_t count, size_t wanted)
{
    /* Each round sets aside the samples that are sure to stay, and shares the remaining places among the others. */
    double threshold = INFINITY;
    size_t sure_before = SIZE_MAX;
    for (int round = 0; round < 32; round++) {
        size_t sure = 0;
        double rest = 0;
        for (size_t i = 0; i < count; i++) {
            double bytes = bytes_of(&samples[i]);
            sure += bytes >= threshold;
            rest += bytes >= threshold ? 0 : bytes;
        }
        if (sure == sure_before || sure >= wanted)
            break;
        sure_before = sure;
        threshold = rest / (double)(wanted - sure);
    }
    return threshold;
}

float tracked_reweigh(const struct tracked *sample, double threshold, double draw)
{
    double bytes = bytes_of(sample);
    if (bytes >= threshold)
        return sample->live_weight;
    return draw * threshold < bytes ? (float)(threshold / (double)sample->size) : 0;
}
