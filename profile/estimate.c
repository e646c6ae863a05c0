#include "profile/estimate.h"

#include <math.h>

void estimate_add(struct estimate *sum, uint64_t size, double weight)
{
    double bytes = (double)size * weight;
    sum->samples++;
    sum->bytes += bytes;
    sum->objects += weight;
    sum->variance += bytes * (double)size * (weight - 1);
}

void estimate_merge(struct estimate *sum, const struct estimate *part)
{
    sum->samples += part->samples;
    sum->bytes += part->bytes;
    sum->objects += part->objects;
    sum->variance += part->variance;
}

void estimate_remove(struct estimate *sum, const struct estimate *part)
{
    if (part->samples >= sum->samples) {
        *sum = (struct estimate){0};
        return;
    }
    sum->samples -= part->samples;
    sum->bytes = fmax(0, sum->bytes - part->bytes);
    sum->objects = fmax(0, sum->objects - part->objects);
    sum->variance = fmax(0, sum->variance - part->variance);
}

/* The size * (weight - 1) of the sample that a random one of these bytes would be in. */
static double one_more_sample(const struct estimate *sum)
{
    return sum->bytes > 0 ? sum->variance / sum->bytes : 0;
}

double estimate_error(const struct estimate *sum, const struct estimate *allocated)
{
    return 1.96 * sqrt(sum->variance) + 3 * fmax(one_more_sample(sum), one_more_sample(allocated));
}

struct estimate estimate_basis(const struct estimate *allocated, const struct estimate *raised)
{
    return one_more_sample(raised) > one_more_sample(allocated) ? *raised : *allocated;
}

int64_t estimate_round(double value)
{
    if (value >= 0x1p63)
        return INT64_MAX;
    return value > 0 ? llround(value) : 0;
}
