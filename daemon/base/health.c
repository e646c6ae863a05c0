#include "daemon/base/health.h"

#include "daemon/base/clocks.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum {
    STAT_AFTER_NAME = 3,
    STAT_FIRST_TIME = 14,
    STAT_LAST_TIME = 17,
    STAT_RESIDENT_PAGES = 24,
};

static struct health counted = {.cpu_seconds = NAN, .resident_bytes = NAN};
static pid_t daemon_pid;

void health_start(void)
{
    daemon_pid = getpid();
    counted.start_ms = clocks_now_ms();
}

void health_count(enum health_event event)
{
    counted.events[event]++;
}

/* The name may hold spaces and brackets, so fields are counted from its end. */
static void take_usage(struct health *health, char *line)
{
    char *rest = strrchr(line, ')');
    double ticks = 0;
    strsep(&rest, " ");
    for (int field = STAT_AFTER_NAME; rest && field <= STAT_RESIDENT_PAGES; field++) {
        double value = strtod(strsep(&rest, " "), NULL);
        if (field >= STAT_FIRST_TIME && field <= STAT_LAST_TIME)
            ticks += value;
        if (field == STAT_RESIDENT_PAGES) {
            health->cpu_seconds = ticks / (double)sysconf(_SC_CLK_TCK);
            health->resident_bytes = value * (double)sysconf(_SC_PAGESIZE);
        }
    }
}

struct health health_read(void)
{
    struct health health = counted;
    char path[32], line[1024];
    snprintf(path, sizeof path, "/proc/%d/stat", daemon_pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return health;
    if (fgets(line, sizeof line, file))
        take_usage(&health, line);
    fclose(file);
    return health;
}
