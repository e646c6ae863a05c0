#include "agent/sampling/quota.h"

#include "agent/base/chance.h"

#include <stdatomic.h>

#define GOLDEN 0x9e3779b97f4a7c15U

double quota_keep(struct quota *quota, uint64_t key, uint64_t now_ms)
{
    struct quota_key *own = &quota->keys[(key * GOLDEN >> 32) % QUOTA_KEYS];
    uint32_t second = (uint32_t)(now_ms / 1000), last = own->second;
    if (second != last) {
        own->second = second;
        uint32_t count = atomic_exchange(&own->count, 0);
        own->previous = second == last + 1 ? count : 0;
    }
    uint32_t count = ++own->count, previous = own->previous, pace = count > previous ? count : previous;
    if (pace <= quota->per_second || (own->spared < quota->at_first && ++own->spared))
        return 1;
    uint64_t random = (atomic_fetch_add(&quota->random, GOLDEN) ^ now_ms) * GOLDEN;
    double chance = (double)quota->per_second / pace;
    return chance_draw(&random) < chance ? chance : 0;
}
