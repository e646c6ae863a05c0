/* When the agent confirms growth unasked, on made-up programs. */
#include "agent/confirm/schedule.h"
#include "tests/unit/unit.h"

#include <math.h>

enum {
    MINUTE = 60,
    HOUR = 60 * MINUTE,
    DAY = 24 * HOUR,
    MIB = 1 << 20,
    SAMPLES_MAX = 1 << 14,
    TIMES_MAX = 128,
    FOREVER = 1000 * DAY,
};

/* All times are seconds. What it allocates is promoted at once, so only a confirmation finds it dead. */
struct program {
    double mib_per_second;
    int from, until, life;
    int own_every; /* the collector goes through the old generation by itself so often; 0 for never */
    int step;      /* between two young collections; 0 for 1 */
    uint64_t heap_mib;
    bool always, fails;
};

struct confirmations {
    int times[TIMES_MAX], count;
};

static struct tracked samples[SAMPLES_MAX];

static void collect_old(struct schedule_look *look, int life)
{
    size_t kept = 0;
    for (size_t i = 0; i < look->samples.count; i++) {
        if (samples[i].time_ms + (uint64_t)life * 1000 > look->time_ms)
            samples[kept++] = samples[i];
    }
    look->samples.count = kept;
    look->examined.old = (struct wire_old){0, look->time_ms, look->samples.below};
}

/* A sample stands for half a MiB, or for a tenth of what comes in one step if that is more. */
static struct confirmations watch(struct program program, int seconds)
{
    struct confirmations done = {0};
    struct schedule schedule = {.always = program.always};
    struct schedule_look look = {.heap_max = program.heap_mib * MIB, .samples = {samples, 0, 1}};
    int step = program.step ? program.step : 1;
    double owed = 0, each = fmax(0.5, program.mib_per_second * step / 10);
    for (int now = step; now <= seconds; now += step) {
        look.time_ms = look.examined.time_ms = (uint64_t)now * 1000;
        owed += now > program.from && now <= program.until ? program.mib_per_second * step : 0;
        int due = (int)(owed / each);
        owed -= due * each;
        for (; due > 0 && look.samples.count < SAMPLES_MAX; due--)
            samples[look.samples.count++] = (struct tracked){.number = look.samples.below++,
                                                             .size = 1024,
                                                             .time_ms = look.time_ms,
                                                             .live_weight = (float)(each * 1024)};
        look.examined.below = look.samples.below;
        if (program.own_every && now % program.own_every == 0)
            collect_old(&look, program.life);
        if (!schedule_is_due(&schedule, &look))
            continue;
        ck_assert_int_lt(done.count, TIMES_MAX);
        done.times[done.count++] = now;
        if (program.fails)
            schedule_failed(&schedule);
        else
            collect_old(&look, program.life);
    }
    return done;
}

static void assert_times(struct confirmations done, const int *times, int count)
{
    ck_assert_int_eq(done.count, count);
    for (int i = 0; i < count; i++)
        ck_assert_int_eq(done.times[i], times[i]);
}

#define ASSERT_TIMES(done, ...) assert_times(done, (int[]){__VA_ARGS__}, sizeof(int[]){__VA_ARGS__} / sizeof(int))

START_TEST(a_leak_is_confirmed_thrice_in_a_minute_and_then_ever_more_rarely)
{
    struct program leak = {2, .until = FOREVER, .life = FOREVER, .heap_mib = 8192};
    ASSERT_TIMES(watch(leak, 10 * MINUTE), 15, 30, 50, 90, 170, 330);
}
END_TEST

START_TEST(a_long_leak_is_confirmed_once_an_hour)
{
    struct program leak = {0.1, .until = FOREVER, .life = FOREVER, .step = 30, .heap_mib = 8192};
    struct confirmations done = watch(leak, 10 * HOUR);
    ck_assert_int_le(done.count, 20);
    ck_assert_int_eq(done.times[done.count - 1] - done.times[done.count - 2], HOUR);
}
END_TEST

START_TEST(growth_that_takes_over_a_day_is_left_alone)
{
    struct program leak = {1024.0 / DAY, .until = FOREVER, .life = FOREVER, .step = 60, .heap_mib = 1400};
    ck_assert_int_eq(watch(leak, 6 * HOUR).count, 0);
    leak.heap_mib = 800;
    ck_assert_int_gt(watch(leak, HOUR).count, 0);
}
END_TEST

START_TEST(a_leak_that_begins_after_weeks_is_confirmed_within_minutes)
{
    struct program leak = {0.2, 20 * DAY, FOREVER, FOREVER, .step = 20, .heap_mib = 1024};
    ck_assert_int_gt(watch(leak, 20 * DAY + 3 * MINUTE).count, 0);
}
END_TEST

START_TEST(garbage_makes_it_back_off_to_once_in_four_hours)
{
    struct program sessions = {2, .until = FOREVER, .life = 8, .heap_mib = 8192};
    ASSERT_TIMES(watch(sessions, 10 * MINUTE), 15, 30, 90, 330);
    sessions = (struct program){0.2, .until = FOREVER, .life = 60, .step = 30, .heap_mib = 8192};
    struct confirmations done = watch(sessions, DAY);
    ck_assert_int_le(done.count, 12);
    ck_assert_int_eq(done.times[done.count - 1] - done.times[done.count - 2], 4 * HOUR);
}
END_TEST

START_TEST(failures_back_off_like_garbage)
{
    struct program leak = {2, .until = FOREVER, .life = FOREVER, .heap_mib = 8192, .fails = true};
    ASSERT_TIMES(watch(leak, 10 * MINUTE), 15, 75, 315);
}
END_TEST

START_TEST(loading_costs_nothing_once_it_has_stopped)
{
    ck_assert_int_eq(watch((struct program){50, .until = 4, .life = FOREVER, .heap_mib = 512}, HOUR).count, 0);
    ASSERT_TIMES(watch((struct program){5, .until = 35, .life = FOREVER, .heap_mib = 512}, HOUR), 15, 30);
}
END_TEST

START_TEST(the_collector_s_own_old_collections_suffice)
{
    struct program leak = {2, .until = FOREVER, .life = FOREVER, .own_every = 12, .heap_mib = 8192};
    ck_assert_int_eq(watch(leak, 10 * MINUTE).count, 0);
}
END_TEST

START_TEST(always_needs_no_growth_and_leaves_a_recent_one)
{
    struct confirmations done = watch((struct program){.heap_mib = 512, .always = true}, 10 * MINUTE);
    ck_assert_int_eq(done.times[0], 11);
    ck_assert(done.count >= 10 && done.count <= 13);
    for (int i = 1; i < done.count; i++)
        ck_assert(done.times[i] >= done.times[i - 1] + 4 && done.times[i] <= done.times[i - 1] * 3 / 2);
}
END_TEST

START_TEST(a_large_jvm_forks_only_if_its_collections_take_as_long_or_a_fork_was_quick)
{
    const uint64_t gib = UINT64_C(1) << 30;
    ck_assert(schedule_allows_fork((struct schedule_fork){gib, 1000, 0, 0}));
    ck_assert(!schedule_allows_fork((struct schedule_fork){16 * gib, 30000, 0, 0}));
    ck_assert(schedule_allows_fork((struct schedule_fork){16 * gib, 500000, 0, 0}));
    ck_assert(schedule_allows_fork((struct schedule_fork){16 * gib, 30000, 8 * gib, 10000}));
    ck_assert(!schedule_allows_fork((struct schedule_fork){16 * gib, 30000, gib, 10000}));
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_test(tests, a_leak_is_confirmed_thrice_in_a_minute_and_then_ever_more_rarely);
    tcase_add_test(tests, a_long_leak_is_confirmed_once_an_hour);
    tcase_add_test(tests, growth_that_takes_over_a_day_is_left_alone);
    tcase_add_test(tests, a_leak_that_begins_after_weeks_is_confirmed_within_minutes);
    tcase_add_test(tests, garbage_makes_it_back_off_to_once_in_four_hours);
    tcase_add_test(tests, failures_back_off_like_garbage);
    tcase_add_test(tests, loading_costs_nothing_once_it_has_stopped);
    tcase_add_test(tests, the_collector_s_own_old_collections_suffice);
    tcase_add_test(tests, always_needs_no_growth_and_leaves_a_recent_one);
    tcase_add_test(tests, a_large_jvm_forks_only_if_its_collections_take_as_long_or_a_fork_was_quick);
}
