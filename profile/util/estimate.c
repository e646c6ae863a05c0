#include "profile/util/estimate.h"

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
    sum->least_sample = fmax(sum->least_sample, part->least_sample);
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

double estimate_one_more(const struct estimate *sum)
{
    return fmax(sum->least_sample, sum->bytes > 0 ? sum->variance / sum->bytes : 0);
}

double estimate_error(const struct estimate *sum, const struct estimate *allocated)
{
    return 1.96 * sqrt(sum->variance) + 3 * fmax(estimate_one_more(sum), estimate_one_more(allocated));
}

struct estimate estimate_basis(const struct estimate *allocated, const struct estimate *raised)
{
    return estimate_one_more(raised) > estimate_one_more(allocated) ? *raised : *allocated;
}

int64_t estimate_round(double value)
{
    if (value >= 0x1p63)
        return INT64_MAX;
    return value > 0 ? llround(value) : 0;
}
