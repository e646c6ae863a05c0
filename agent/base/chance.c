#include "agent/base/chance.h"

#include "agent/base/clock.h"

#include <math.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    NO_WAIT = 1 /* GRND_NONBLOCK; glibc 2.17 has neither that nor getrandom */
};

uint64_t chance_seed(void)
{
    uint64_t seed = 0;
    if (syscall(SYS_getrandom, &seed, sizeof seed, NO_WAIT) == sizeof seed)
        return seed;
    seed = clock_ns(CLOCK_REALTIME);
    return XXH3_64bits_withSeed(&seed, sizeof seed, (uint64_t)getpid());
}

double chance_draw(uint64_t *state)
{
    ++*state;
    return (double)(XXH64(state, sizeof *state, 0) >> 11) * 0x1p-53;
}

double chance_of_hit(uint64_t size, uint64_t interval)
{
    return interval == 0 ? 1 : -expm1(-(double)size / (double)interval);
}

double chance_thin(uint64_t *state, uint64_t size, uint64_t jvm_interval, uint64_t interval)
{
    double raised = chance_of_hit(size, jvm_interval);
    if (jvm_interval >= interval)
        return raised;
    double wanted = chance_of_hit(size, interval);
    return chance_draw(state) * raised < wanted ? wanted : 0;
}

bool chance_is_surplus(uint64_t *state, uint64_t size, uint64_t last_size, uint64_t jvm_interval)
{
    if (size >= jvm_interval || last_size > jvm_interval / 4)
        return false;
    double shortened = (double)last_size / (double)jvm_interval;
    return chance_draw(state) < shortened * exp(-shortened);
}
