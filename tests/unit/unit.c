#include "tests/unit/unit.h"

#include <xxhash.h>

uint64_t unit_random(uint64_t *seed)
{
    *seed += 0x9e3779b97f4a7c15U;
    return XXH64(seed, sizeof *seed, 0);
}

double unit_uniform(uint64_t *seed)
{
    return (double)(unit_random(seed) >> 11) * 0x1p-53;
}
