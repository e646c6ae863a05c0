#include "agent/fork/headroom.h"

#include "agent/fork/proc_file.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#define MIB (UINT64_C(1) << 20)

enum {
    STRICT_OVERCOMMIT = 2,
    WALK_SHARE = 20,        /* the walk's tables take at most a twentieth of the heap in use */
    WALK_BASE_MIB = 4,      /* and those of the classes and names about this much */
    PAGE_TABLE_SHARE = 512, /* 8 bytes for each 4 KiB */
    RESERVE_MIB = 16,       /* never given to a census */
    /*
     * The program goes on copying while a killed child gives its pages back, which takes longer the more there are.
     * On two busy cores, four threads copied up to 30 MiB of 450 in that time, and 70 of 1,700.
     */
    DYING_SHARE = 128, /* for each processor */
    PROCESSORS_MIN = 4,
    PROCESSORS_MAX = 16,
    DYING_US_PER_MIB = 100,
    NOTICE_US = 30 * 1000, /* from a write to the kill, on a busy machine */
    TREND_US = 10 * 1000,  /* the span over which the speed is averaged */
    BURST_FACTOR = 2,      /* no more is expected to come than this many times what has come */
    HUGETLB_SHARE = 8,     /* of the heap, which an ordinary program writes during a census */
};

void headroom_open(struct headroom *headroom, const char *root)
{
    uint64_t sizes[2] = {0};
    proc_file_values(root, "proc/self/status", (const char *const[]){"RssAnon", "VmData"}, 2, sizes);
    headroom->root = root;
    headroom->processors = 0;
    headroom->strict = proc_file_number(root, "proc/sys/vm/overcommit_memory") == STRICT_OVERCOMMIT;
    headroom->resident = sizes[0];
    headroom->writable = sizes[1];
    cgroup_find(&headroom->cgroup, root);
}

static uint64_t less(uint64_t amount, uint64_t part)
{
    return amount > part ? amount - part : 0;
}

/* As it will be once `committed` more bytes have been promised. */
static struct headroom_reading read_after(const struct headroom *headroom, uint64_t committed)
{
    static const char *const keys[] = {"MemAvailable", "MemTotal", "CommitLimit", "Committed_AS"};
    uint64_t machine[] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, 0};
    proc_file_values(headroom->root, "proc/meminfo", keys, sizeof keys / sizeof *keys, machine);
    struct headroom_reading nearest = {HEADROOM_MACHINE, machine[0], machine[1]};
    struct cgroup_room group = cgroup_room(&headroom->cgroup);
    if (group.room < nearest.room)
        nearest = (struct headroom_reading){HEADROOM_CGROUP, group.room, group.limit};
    uint64_t uncommitted = less(machine[2], machine[3]);
    if (headroom->strict && less(uncommitted, committed) < nearest.room)
        nearest = (struct headroom_reading){HEADROOM_COMMIT, uncommitted, machine[2]};
    return nearest;
}

struct headroom_reading headroom_read(const struct headroom *headroom)
{
    return read_after(headroom, 0);
}

static const char *limit_name(struct headroom_reading reading)
{
    return reading.kind == HEADROOM_CGROUP   ? "the cgroup's memory limit"
           : reading.kind == HEADROOM_COMMIT ? "the kernel's commit limit"
                                             : "the machine's memory";
}

static bool fits(struct headroom_reading reading, uint64_t needed, const char *what, char why[HEADROOM_TEXT_SIZE])
{
    if (reading.room >= needed)
        return true;
    snprintf(why, HEADROOM_TEXT_SIZE,
             "%s needs %" PRIu64 " MiB of headroom, and only %" PRIu64 " MiB are free of %s of %" PRIu64 " MiB", what,
             (needed + MIB - 1) / MIB, reading.room / MIB, limit_name(reading), reading.limit / MIB);
    return false;
}

static uint64_t walk_bytes(uint64_t heap_used)
{
    return heap_used / WALK_SHARE + WALK_BASE_MIB * MIB;
}

static uint64_t reserve_for_child(const struct headroom *headroom)
{
    uint64_t writers = (uint64_t)fmin(fmax((double)headroom->processors, PROCESSORS_MIN), PROCESSORS_MAX);
    return RESERVE_MIB * MIB + headroom->resident / DYING_SHARE * writers;
}

/* When the pool is empty, the kernel takes a page that the program writes away from the child. */
static bool pool_has_room(const struct headroom *headroom, uint64_t heap_used, char why[HEADROOM_TEXT_SIZE])
{
    uint64_t pool[3] = {0};
    proc_file_values(headroom->root, "proc/meminfo",
                     (const char *const[]){"HugePages_Free", "HugePages_Rsvd", "Hugepagesize"}, 3, pool);
    uint64_t room = less(pool[0], pool[1]) * pool[2], needed = heap_used / HUGETLB_SHARE + pool[2];
    snprintf(why, HEADROOM_TEXT_SIZE,
             "a fork of a heap in large pages needs %" PRIu64 " MiB of spare ones, and the kernel's pool has %" PRIu64
             " MiB",
             (needed + MIB - 1) / MIB, room / MIB);
    return room >= needed;
}

bool headroom_allows_fork(const struct headroom *headroom, uint64_t heap_used, bool hugetlb,
                          char why[HEADROOM_TEXT_SIZE])
{
    /* Without overcommit the child is charged at once for all that it could write. */
    struct headroom_reading reading = read_after(headroom, headroom->writable);
    uint64_t needed = walk_bytes(heap_used) + headroom->resident / PAGE_TABLE_SHARE + reserve_for_child(headroom) +
                      (reading.kind == HEADROOM_COMMIT ? headroom->writable : 0);
    return fits(reading, needed, "a fork", why) && (!hugetlb || pool_has_room(headroom, heap_used, why));
}

bool headroom_allows_walk(const struct headroom *headroom, uint64_t heap_used, char why[HEADROOM_TEXT_SIZE])
{
    return fits(headroom_read(headroom), walk_bytes(heap_used) + RESERVE_MIB * MIB / 2, "a census inside the JVM", why);
}

bool headroom_is_ample(const struct headroom *headroom)
{
    return headroom_read(headroom).room / 2 > headroom->resident + reserve_for_child(headroom);
}

static bool give_up(struct headroom_reading reading, const char *what, char why[HEADROOM_TEXT_SIZE])
{
    snprintf(why, HEADROOM_TEXT_SIZE,
             "%s was ended to keep the JVM safe, with %" PRIu64 " MiB of headroom left of %s of %" PRIu64 " MiB", what,
             reading.room / MIB, limit_name(reading), reading.limit / MIB);
    return false;
}

bool headroom_allows_child(const struct headroom *headroom, struct headroom_trend *trend, struct headroom_look look,
                           char why[HEADROOM_TEXT_SIZE])
{
    double room = (double)look.reading.room + (double)look.child_bytes;
    if (trend->time_us == 0) {
        trend->first_room = room;
    } else if (look.time_us > trend->time_us) {
        double span = (double)(look.time_us - trend->time_us);
        trend->bytes_per_us += ((trend->room - room) / span - trend->bytes_per_us) * fmin(1, span / TREND_US);
    }
    trend->time_us = look.time_us;
    trend->room = room;
    /* A short burst, such as a young collection, is no trend. And the child can't keep more pages than the JVM has. */
    double resident = (double)headroom->resident;
    double most = fmin(BURST_FACTOR * (trend->first_room - room), resident);
    double coming = fmin(trend->bytes_per_us * (NOTICE_US + resident / MIB * DYING_US_PER_MIB), most);
    return (double)look.reading.room >= (double)reserve_for_child(headroom) + fmax(coming, 0) ||
           give_up(look.reading, "the forked copy", why);
}

bool headroom_allows_more(const struct headroom *headroom, char why[HEADROOM_TEXT_SIZE])
{
    struct headroom_reading reading = headroom_read(headroom);
    return reading.room >= RESERVE_MIB * MIB / 2 || give_up(reading, "the census inside the JVM", why);
}
