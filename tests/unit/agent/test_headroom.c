/* The decision whether a census fits in memory, on files that the test writes. */
#include "agent/fork/headroom.h"
#include "agent/fork/mappings.h"
#include "tests/unit/unit.h"

#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MIB (1LL << 20)
#define V1_NONE "9223372036854771712\n"

static char root[] = "/tmp/headroom-XXXXXX";
static struct headroom headroom;
static char why[HEADROOM_TEXT_SIZE];

__attribute__((format(printf, 2, 3))) static void put(const char *name, const char *format, ...)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path + strlen(root); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(file, format, arguments);
    va_end(arguments);
    fclose(file);
}

static void put_machine(int available_mib, const char *more)
{
    put("proc/meminfo", "MemTotal:       16777216 kB\nMemFree: 1024 kB\nMemAvailable:   %d kB\n%s",
        available_mib * 1024, more);
}

/* A JVM of 900 MiB on a machine with 8 GiB to spare, in the group /pod/app of version 2. */
static void set_up(void)
{
    ck_assert_ptr_nonnull(mkdtemp(root));
    put_machine(8192, "");
    put("proc/self/status", "Name:\tjava\nRssAnon:\t  %d kB\nVmData:\t %d kB\n", 900 * 1024, 1200 * 1024);
    put("proc/self/cgroup", "0::/pod/app\n");
    put("proc/self/mountinfo", "20 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
                               "30 20 0:26 / /cg rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n");
    put("cg/pod/app/memory.max", "max\n");
    put("cg/pod/app/memory.high", "max\n");
    put("cg/pod/app/memory.current", "%lld\n", 920 * MIB);
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void tear_down(void)
{
    nftw(root, remove_one, 16, FTW_DEPTH | FTW_PHYS);
}

static long long room_mib(void)
{
    headroom_open(&headroom, root);
    return (long long)headroom_read(&headroom).room / MIB;
}

static bool allows_fork(bool hugetlb)
{
    headroom_open(&headroom, root);
    return headroom_allows_fork(&headroom, 750 * MIB, hugetlb, why);
}

START_TEST(the_nearest_limit_of_any_ancestor_or_of_the_machine_counts)
{
    ck_assert_int_eq(room_mib(), 8192);
    put("cg/pod/app/memory.max", "%lld\n", 2048 * MIB);
    ck_assert_int_eq(room_mib(), 1128);
    put("cg/pod/app/memory.high", "%lld\n", 1500 * MIB);
    ck_assert_int_eq(room_mib(), 580);
    put("cg/pod/memory.max", "%lld\n", 4096 * MIB);
    put("cg/pod/memory.current", "%lld\n", 4000 * MIB);
    ck_assert_int_eq(room_mib(), 96);
    put_machine(50, "");
    ck_assert_int_eq(room_mib(), 50);
    ck_assert(!allows_fork(false));
    ck_assert_msg(strstr(why, "only 50 MiB are free of the machine's memory of 16384 MiB"), "%s", why);
}
END_TEST

START_TEST(cache_is_room_unless_it_is_dirty_or_mapped)
{
    put("cg/pod/app/memory.max", "%lld\n", 900 * MIB);
    ck_assert_int_eq(room_mib(), 0);
    put("cg/pod/app/memory.stat",
        "anon 1\nfile %lld\nshmem %lld\nfile_mapped %lld\nfile_dirty %lld\nfile_writeback %lld\n"
        "inactive_file %lld\nactive_file %lld\n",
        500 * MIB, 100 * MIB, 130 * MIB, 7 * MIB, 3 * MIB, 300 * MIB, 100 * MIB);
    ck_assert_int_eq(room_mib(), 400 - 30 - 10 - 20);
}
END_TEST

START_TEST(version_1_is_read_where_it_has_the_controller)
{
    put("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:blkio,memory:/docker/abc\n0::/pod/app\n");
    put("proc/self/mountinfo", "30 20 0:26 / /cg rw - cgroup2 cgroup2 rw\n"
                               "31 20 0:27 / /cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
                               "32 20 0:28 /docker/abc /my\\040memory rw master:1 - cgroup cgroup rw,blkio,memory\n");
    put("my memory/memory.limit_in_bytes", V1_NONE);
    put("my memory/memory.usage_in_bytes", "%lld\n", 1000 * MIB);
    ck_assert_int_eq(room_mib(), 8192);
    put("my memory/memory.stat", "inactive_file 0\nhierarchical_memory_limit %lld\ntotal_inactive_file %lld\n",
        3000 * MIB, 50 * MIB);
    ck_assert_int_eq(room_mib(), 2050);
    put("my memory/memory.limit_in_bytes", "%lld\n", 1200 * MIB);
    ck_assert_int_eq(room_mib(), 250);
    put("my memory/memory.memsw.limit_in_bytes", "%lld\n", 1200 * MIB);
    put("my memory/memory.memsw.usage_in_bytes", "%lld\n", 1100 * MIB);
    ck_assert_int_eq(room_mib(), 150);
}
END_TEST

static const char *const in_namespace[][2] = {{"/", "/"}, {"/../../other", "/"}, {"/", "/../.."}, {"/podium", "/pod"}};

START_TEST(in_a_cgroup_namespace_the_limit_at_the_mount_point_counts)
{
    put("proc/self/cgroup", "0::%s\n", in_namespace[_i][0]);
    put("proc/self/mountinfo", "30 20 0:26 %s /cg ro - cgroup2 cgroup rw\n", in_namespace[_i][1]);
    put("cg/memory.max", "%lld\n", 1024 * MIB);
    put("cg/memory.current", "%lld\n", 1000 * MIB);
    put("memory.max", "0\n"); /* above the mount point */
    put("memory.current", "0\n");
    ck_assert_int_eq(room_mib(), 24);
}
END_TEST

START_TEST(a_container_with_a_tenth_to_spare_gets_its_fork_and_one_with_less_gets_the_figures)
{
    put("cg/pod/app/memory.max", "%lld\n", 1024 * MIB);
    ck_assert(allows_fork(false));
    ck_assert(!headroom_is_ample(&headroom));
    headroom.processors = 16;
    ck_assert(!headroom_allows_fork(&headroom, 750 * MIB, false, why));
    put("cg/pod/app/memory.current", "%lld\n", 964 * MIB);
    ck_assert(!allows_fork(false));
    ck_assert_msg(strstr(why, "only 60 MiB are free of the cgroup's memory limit of 1024 MiB"), "%s", why);
    ck_assert(headroom_allows_walk(&headroom, 750 * MIB, why));
    put("cg/pod/app/memory.current", "%lld\n", 1000 * MIB);
    ck_assert(!headroom_allows_walk(&headroom, 750 * MIB, why));
}
END_TEST

START_TEST(without_overcommit_all_that_is_writable_must_fit_twice)
{
    put_machine(8192, "CommitLimit:     4194304 kB\nCommitted_AS:    3145728 kB\n");
    ck_assert(allows_fork(false));
    put("proc/sys/vm/overcommit_memory", "2\n");
    ck_assert(!allows_fork(false));
    ck_assert_msg(strstr(why, "only 1024 MiB are free of the kernel's commit limit of 4096 MiB"), "%s", why);
    put_machine(8192, "CommitLimit:     4194304 kB\nCommitted_AS:    2097152 kB\n");
    ck_assert(allows_fork(false));
}
END_TEST

START_TEST(a_heap_in_large_pages_needs_spare_ones)
{
    put_machine(8192, "HugePages_Free:      200\nHugePages_Rsvd:      198\nHugepagesize:       2048 kB\n");
    ck_assert(!allows_fork(true));
    ck_assert_msg(strstr(why, "pool has 4 MiB"), "%s", why);
    put_machine(8192, "HugePages_Free:      200\nHugePages_Rsvd:      0\nHugepagesize:       2048 kB\n");
    ck_assert(allows_fork(true));
}
END_TEST

/* The MiB that are left when the child is killed, with a look every millisecond. */
static long long left_at_kill(long long room, long long bytes_per_ms)
{
    struct headroom_trend trend = {0};
    for (uint64_t time_us = 1000; room > 0; time_us += 1000, room -= bytes_per_ms) {
        struct headroom_look look = {{HEADROOM_CGROUP, (uint64_t)room, 2048 * MIB}, time_us, 0};
        if (!headroom_allows_child(&headroom, &trend, look, why))
            break;
    }
    return room / MIB;
}

START_TEST(the_faster_pages_are_copied_the_sooner_the_child_is_killed)
{
    headroom_open(&headroom, root);
    long long slow = left_at_kill(600 * MIB, MIB / 100), fast = left_at_kill(600 * MIB, 2 * MIB);
    ck_assert_msg(slow > 30 && slow < 60, "%lld", slow);
    ck_assert_msg(fast > 200, "%lld", fast); /* a tenth of a second at that speed */
    ck_assert_int_gt(left_at_kill(4000 * MIB, 100 * MIB), 500);
    ck_assert_int_lt(left_at_kill(4000 * MIB, 100 * MIB), 1000); /* no more can be copied than there is */
}
END_TEST

START_TEST(neither_the_walk_s_own_tables_nor_a_short_burst_is_a_trend)
{
    headroom_open(&headroom, root);
    struct headroom_trend trend = {0};
    const uint64_t looks[][2] = {{110, 0}, {80, 30}, {72, 30}, {72, 30}}; /* the room, and the child's own */
    for (size_t i = 0; i < sizeof looks / sizeof *looks; i++) {
        struct headroom_look look = {
            {HEADROOM_CGROUP, looks[i][0] * MIB, 1024 * MIB}, 1000 * (i + 1), looks[i][1] * MIB};
        ck_assert_msg(headroom_allows_child(&headroom, &trend, look, why), "%s", why);
    }
}
END_TEST

START_TEST(only_the_mappings_within_the_heap_tell_whether_it_is_shared)
{
    put("proc/self/maps", "1000-3000 rw-p 00000000 00:00 0 \n"
                          "3000-5000 rw-p 00000000 00:10 77     /anon_hugepage (deleted)\n"
                          "6000-8000 rw-s 00000000 00:01 12     /memfd:java_heap (deleted)\n");
    struct mappings_heap heap = mappings_heap(root, 0x2000, 0x3000);
    ck_assert(heap.mapped == 0x1000 && !heap.shared && !heap.hugetlb);
    heap = mappings_heap(root, 0x1000, 0x6000);
    ck_assert(heap.mapped == 0x4000 && !heap.shared && heap.hugetlb);
    ck_assert(mappings_heap(root, 0x1000, 0x7000).shared);
    ck_assert_uint_eq(mappings_heap("/nowhere", 0x1000, 0x7000).mapped, 0);
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, the_nearest_limit_of_any_ancestor_or_of_the_machine_counts);
    tcase_add_test(tests, cache_is_room_unless_it_is_dirty_or_mapped);
    tcase_add_test(tests, version_1_is_read_where_it_has_the_controller);
    tcase_add_loop_test(tests, in_a_cgroup_namespace_the_limit_at_the_mount_point_counts, 0,
                        sizeof in_namespace / sizeof *in_namespace);
    tcase_add_test(tests, a_container_with_a_tenth_to_spare_gets_its_fork_and_one_with_less_gets_the_figures);
    tcase_add_test(tests, without_overcommit_all_that_is_writable_must_fit_twice);
    tcase_add_test(tests, a_heap_in_large_pages_needs_spare_ones);
    tcase_add_test(tests, the_faster_pages_are_copied_the_sooner_the_child_is_killed);
    tcase_add_test(tests, neither_the_walk_s_own_tables_nor_a_short_burst_is_a_trend);
    tcase_add_test(tests, only_the_mappings_within_the_heap_tell_whether_it_is_shared);
}
