/* Preloaded, it moves the wall clock by the seconds that the symbolic link $CLOCK_STEP names, once that exists. */
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
int clock_gettime(clockid_t clock, struct timespec *now)
{
    int result = (int)syscall(SYS_clock_gettime, clock, now);
    const char *link = getenv("CLOCK_STEP");
    char seconds[32] = "";
    if (clock == CLOCK_REALTIME && link && readlink(link, seconds, sizeof seconds - 1) > 0)
        now->tv_sec += strtol(seconds, NULL, 10);
    return result;
}

time_t time(time_t *out)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (out)
        *out = now.tv_sec;
    return now.tv_sec;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
