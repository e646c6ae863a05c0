#include "tests/unit/unit.h"

#include "profile/model/jvm_info.h"

#include <string.h>

/* The order is that of docs/format.md. */
START_TEST(a_peak_keeps_its_facts_in_the_order_of_the_file)
{
    const struct jvm_info facts = {
        .last_number = 101,
        .time_ms = 102,
        .heap_used_bytes = 103,
        .heap_committed_bytes = 104,
        .heap_after_collection_bytes = 105,
        .resident_bytes = 106,
        .collections = 107,
        .collection_ms = 108,
        .examined_below = 109,
        .old_collections = 110,
        .old_collection_ms = 111,
        .confirmed_below = 112,
        .collected_samples = 113,
        .dropped_samples = 114,
        .sampling = 115,
        .interval = 116,
    };
    int64_t kept[JVM_INFO_PEAK_FACTS] = {0};
    jvm_info_to_peak(&facts, kept);
    ck_assert_int_eq(JVM_INFO_PEAK_FACTS, 16);
    for (int i = 0; i < JVM_INFO_PEAK_FACTS; i++)
        ck_assert_int_eq(kept[i], 101 + i);
    ck_assert_int_eq(kept[JVM_INFO_PEAK_LAST_NUMBER], facts.last_number);

    struct jvm_info recalled = {.pid = 7};
    jvm_info_from_peak(&recalled, kept);
    ck_assert_int_eq(recalled.confirmed_below, 112);
    ck_assert_int_eq(recalled.sampling, 1);
    ck_assert_int_eq(recalled.pid, 7);
}
END_TEST

START_TEST(gauges_feed_their_facts_and_leave_the_others)
{
    struct jvm_info facts = {.start_ms = 1000, .folded_samples = 5, .collections = 3};
    const uint64_t gauges[WIRE_GAUGES] = {
        [WIRE_TIME_MS] = 20, [WIRE_SAMPLING] = 2, [WIRE_HEAP_MAX] = 4096, [WIRE_STACKLESS_SAMPLES] = 6};
    for (int report = 0; report < 2; report++) {
        jvm_info_take_gauges(&facts, gauges);
        ck_assert_int_eq(facts.time_ms, 1020);
        ck_assert_int_eq(facts.sampling, 1);
        ck_assert_int_eq(facts.heap_max_bytes, 4096);
        ck_assert_int_eq(facts.stackless_samples, 11);
        ck_assert_int_eq(facts.collections, 3);
    }
}
END_TEST

START_TEST(a_sum_follows_each_rule_in_either_order)
{
    const struct jvm_info parts[] = {
        {.id = "a",
         .pid = 1,
         .name = "Shop",
         .os_arch = "amd64",
         .depth = 64,
         .rate = 10,
         .heap_used_bytes = 3,
         .agent_bytes = INT64_MAX,
         .time_ms = 50,
         .start_ms = 10,
         .out_of_memory_ms = 40,
         .out_of_memory_origin = 2,
         .out_of_memory_message = "Metaspace"},
        {.id = "a",
         .pid = 1,
         .name = "Cart",
         .os_arch = "amd64",
         .depth = 64,
         .rate = 20,
         .heap_used_bytes = 4,
         .agent_bytes = 1,
         .time_ms = 60,
         .start_ms = 20,
         .gap_start_ms = 25,
         .out_of_memory_ms = 30,
         .out_of_memory_origin = 9,
         .out_of_memory_message = "Java heap space"},
    };
    struct jvm_info sum = {0};
    jvm_info_merge(&sum, &parts[_i], true);
    jvm_info_merge(&sum, &parts[1 - _i], false);
    ck_assert(!*sum.id && sum.pid == 0);
    ck_assert(!*sum.name && sum.rate == 0);
    ck_assert(strcmp(sum.os_arch, "amd64") == 0 && sum.depth == 64);
    ck_assert(sum.heap_used_bytes == 7 && sum.agent_bytes == INT64_MAX);
    ck_assert(sum.time_ms == 60 && sum.start_ms == 10 && sum.gap_start_ms == 25);
    ck_assert(sum.out_of_memory_ms == 40 && sum.out_of_memory_origin == 2);
    ck_assert_str_eq(sum.out_of_memory_message, "Metaspace");
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_test(tests, a_peak_keeps_its_facts_in_the_order_of_the_file);
    tcase_add_test(tests, gauges_feed_their_facts_and_leave_the_others);
    tcase_add_loop_test(tests, a_sum_follows_each_rule_in_either_order, 0, 2);
}
