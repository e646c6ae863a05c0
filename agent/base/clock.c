#include "agent/base/clock.h"

#define NS_PER_S UINT64_C(1000000000)

uint64_t clock_ns(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

uint64_t clock_ms(void)
{
    return clock_ns(CLOCK_BOOTTIME) / NS_PER_MS;
}

struct timespec clock_deadline(int in_ms)
{
    uint64_t ns = clock_ns(CLOCK_REALTIME) + (uint64_t)in_ms * NS_PER_MS;
    return (struct timespec){.tv_sec = (time_t)(ns / NS_PER_S), .tv_nsec = (long)(ns % NS_PER_S)};
}
