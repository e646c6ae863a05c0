#include "agent/fork/huge_pages.h"

#include "agent/base/clock.h"
#include "agent/fork/proc_file.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif

#define SETTINGS "/sys/kernel/mm/transparent_hugepage"

enum {
    SMALL_PAGES_MAX = 8192, /* in a huge one, which has 512 on x86 */
    COPIED_NS = 50 * 1000,  /* a call that took longer had work to do */
    REST_MAX_NS = 20 * NS_PER_MS,
};

struct policy {
    bool always, never;
};

static void take_policy(void *policy, char *line)
{
    *(struct policy *)policy = (struct policy){strstr(line, "[always]") != NULL, strstr(line, "[never]") != NULL};
}

/* A page that was split has all its parts. Joining one that has not would make the JVM larger. */
static bool is_whole(void *start, size_t size, size_t parts)
{
    unsigned char present[SMALL_PAGES_MAX];
    if (mincore(start, size, present) != 0)
        return false;
    for (size_t i = 0; i < parts; i++) {
        if (!(present[i] & 1))
            return false;
    }
    return true;
}

void huge_pages_mend(uintptr_t low, uintptr_t high, bool advised, const atomic_bool *stop)
{
    struct policy policy = {.never = true};
    proc_file_lines(SETTINGS, "enabled", take_policy, &policy);
    uint64_t size = proc_file_number(SETTINGS, "hpage_pmd_size"), parts = size / (uint64_t)sysconf(_SC_PAGESIZE);
    if (policy.never || !(advised || policy.always) || parts == 0 || parts > SMALL_PAGES_MAX)
        return;
    for (uintptr_t at = (low + size - 1) / size * size; at + size <= high && !*stop; at += size) {
        void *start = (void *)at; // NOLINT(performance-no-int-to-ptr)
        if (!is_whole(start, size, parts))
            continue;
        uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
        madvise(start, size, MADV_COLLAPSE);
        /* While the kernel copies, the program's page faults wait. */
        uint64_t took_ns = clock_ns(CLOCK_MONOTONIC) - start_ns;
        if (took_ns > COPIED_NS)
            nanosleep(&(struct timespec){.tv_nsec = took_ns < REST_MAX_NS ? (long)took_ns : REST_MAX_NS}, NULL);
    }
}
