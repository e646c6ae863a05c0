/* When the option `census` takes one. */
#include "agent/fork/heap_full.h"
#include "tests/unit/unit.h"

enum {
    SECOND = 1000,
    MINUTE = 60 * SECOND,
    MAX = 1000 * 1000,
};

static struct heap_full full = {.percent = 80};
static uint64_t collections;

static bool after_old_collection(uint64_t time_ms, uint64_t percent)
{
    return heap_full_is_due(&full, (struct heap_full_look){time_ms, ++collections, MAX / 100 * percent, MAX, false});
}

static bool at_exhaustion(uint64_t time_ms, uint64_t percent)
{
    return heap_full_is_due(&full, (struct heap_full_look){time_ms, collections, MAX / 100 * percent, MAX, true});
}

START_TEST(only_an_old_collection_above_the_threshold_counts)
{
    ck_assert(!after_old_collection(1, 79));
    ck_assert(!heap_full_is_due(&full, (struct heap_full_look){2, collections, MAX, MAX, false}));
    ck_assert(after_old_collection(3, 81));
    full = (struct heap_full){0};
    ck_assert(!after_old_collection(4, 99) && !at_exhaustion(5, 99));
}
END_TEST

START_TEST(another_takes_growth_and_a_minute_or_else_an_hour)
{
    ck_assert(after_old_collection(0, 81));
    heap_full_taken(&full, 0, MAX / 100 * 81);
    ck_assert(!after_old_collection(50 * SECOND, 95));
    ck_assert(!after_old_collection(30 * MINUTE, 84));
    ck_assert(after_old_collection(31 * MINUTE, 87));
    heap_full_taken(&full, 31 * MINUTE, MAX / 100 * 87);
    ck_assert(!after_old_collection(90 * MINUTE, 87));
    ck_assert(after_old_collection(92 * MINUTE, 87));
}
END_TEST

START_TEST(failures_are_tried_again_ever_more_rarely)
{
    int tries = 0;
    for (uint64_t time_ms = 0; time_ms < 60 * MINUTE; time_ms += SECOND) {
        if (after_old_collection(time_ms, 90)) {
            heap_full_failed(&full, time_ms);
            tries++;
        }
    }
    ck_assert_int_eq(tries, 9); /* after 0, 10, 30, 70 ... 2550 s */
}
END_TEST

START_TEST(running_out_of_heap_takes_one_unless_the_last_explains_it)
{
    ck_assert(at_exhaustion(0, 40));
    ck_assert(after_old_collection(0, 81));
    heap_full_taken(&full, 0, MAX / 100 * 81);
    ck_assert(!at_exhaustion(SECOND, 99));
    heap_full_taken(&full, 0, MAX / 10);
    ck_assert(at_exhaustion(SECOND, 99));
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_test(tests, only_an_old_collection_above_the_threshold_counts);
    tcase_add_test(tests, another_takes_growth_and_a_minute_or_else_an_hour);
    tcase_add_test(tests, failures_are_tried_again_ever_more_rarely);
    tcase_add_test(tests, running_out_of_heap_takes_one_unless_the_last_explains_it);
}
