#include "daemon/base/clocks.h"

int64_t clocks_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

int64_t clocks_wall_ms(void)
{
    return clocks_ns(CLOCK_REALTIME) / 1000000;
}

int64_t clocks_now_ms(void)
{
    static int64_t boot_ns;
    if (boot_ns == 0)
        boot_ns = clocks_ns(CLOCK_REALTIME) - clocks_ns(CLOCK_BOOTTIME);
    return (boot_ns + clocks_ns(CLOCK_BOOTTIME)) / 1000000;
}
