/* Verdicts on generated histories. The seeds are fixed, so a count is the same in every run. */
#include "profile/leaks/leaks.h"
#include "profile/model/site.h"
#include "tests/unit/simulated_jvm.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    RUNS = 20,
    NEARLY_ALL = RUNS * 17 / 20,
};

#define HABITS(...) ((const struct habit[]){__VA_ARGS__, {0}})
#define LEAK(name) .method = (name), .rate = 2 * MEGABYTE
#define LOADED(name) .method = (name), .rate = 50 * MEGABYTE, .until_s = 2
#define HELD(name, seconds) .method = (name), .rate = 10 * MEGABYTE, .life_s = (seconds)
#define BACKLOG(inflow, slope) .method = "subject", .rate = (inflow)*MEGABYTE, .life_growth = (slope)
#define CHURN .method = "churn", .rate = 200 * MEGABYTE, .life_s = 0.001

/* The ways in which the old generation gets collected. */
#define THROUGHOUT .young_every_s = 0.5, .old_every_s = 3
#define ONCE .young_every_s = 0.5, .collect_at_end = true
#define NEVER .young_every_s = 0.5
static const struct simulation collectors[] = {{THROUGHOUT}, {ONCE}, {.old_every_s = 5}};

/* As at a JVM's default flags, with a forced collection at the end. */
static const struct simulation at_defaults[] = {
    {.young_every_s = 2, .collect_at_end = true},
    {.young_every_s = 2, .old_every_s = 20, .collect_at_end = true},
    {.old_every_s = 7, .collect_at_end = true},
    {THROUGHOUT},
};

/* What became of the site "subject" over all runs. */
struct outcome {
    int verdicts[LEAKS_CHURN + 1], answers[LEAKS_HEAP_FULL + 1];
    int first, covered; /* it was the first row; its rate was within the stated error of the truth */
    int others_growing; /* runs */
    double since_s, full_in_s, unconfirmed_bytes, outside_rate; /* means */
};

static void count_row(struct outcome *outcome, const struct leaks_row *row, double rate)
{
    outcome->verdicts[row->verdict]++;
    outcome->covered += fabs(row->rate.bytes_per_hour - rate * 3600) <= row->rate.error;
    outcome->since_s += (double)(row->since_ms - SIMULATED_START_MS) / 1000 / RUNS;
    outcome->unconfirmed_bytes += row->unconfirmed_bytes / RUNS;
}

/* Of the first habit. A backlog holds what came within one life, and loses the rest. */
static double true_rate(const struct habit *habit)
{
    return habit->life_growth > 0 ? habit->rate * habit->life_growth / (1 + habit->life_growth) : habit->rate;
}

static struct outcome judge_with(struct simulation plan, double seconds, const struct habit *habits,
                                 struct leaks_options options)
{
    struct outcome outcome = {0};
    plan.seconds = seconds;
    plan.habits = habits;
    for (plan.seed = 1; plan.seed <= RUNS; plan.seed++) {
        struct store *store = simulate(plan);
        struct leaks leaks = leaks_judge(store->profile, options);
        bool others_grow = false;
        for (size_t i = 0; i < leaks.count; i++) {
            char site[SITE_TEXT_SIZE];
            site_text(&store->profile->symtab, store->profile->origins[leaks.rows[i].sums.origin].stack, NULL, site);
            bool is_subject = strcmp(site, "Sim.subject:1") == 0;
            if (is_subject)
                count_row(&outcome, &leaks.rows[i], true_rate(habits));
            outcome.first += is_subject && i == 0;
            others_grow |= !is_subject && leaks.rows[i].verdict == LEAKS_GROWING;
        }
        outcome.others_growing += others_grow;
        outcome.answers[leaks.answer]++;
        outcome.full_in_s += leaks.full_in_ms / 1000 / RUNS;
        outcome.outside_rate += leaks.off_heap.bytes_per_hour / 3600 / RUNS;
        leaks_free(&leaks);
        store_free(store);
    }
    return outcome;
}

static struct outcome judge(struct simulation plan, double seconds, const struct habit *habits)
{
    return judge_with(plan, seconds, habits, (struct leaks_options){0});
}

static void assert_found(struct outcome outcome)
{
    ck_assert_int_ge(outcome.verdicts[LEAKS_GROWING], NEARLY_ALL);
    ck_assert_int_ge(outcome.first, NEARLY_ALL);
    ck_assert_int_ge(outcome.covered, NEARLY_ALL);
    ck_assert_int_eq(outcome.others_growing, 0);
}

static void assert_plateau(struct outcome outcome)
{
    ck_assert_int_eq(outcome.verdicts[LEAKS_GROWING], 0);
    ck_assert_int_ge(outcome.verdicts[LEAKS_PLATEAU], NEARLY_ALL);
}

START_TEST(a_leak_is_first_beside_a_larger_cache_and_churn)
{
    struct outcome outcome = judge(collectors[_i], 30, HABITS({LEAK("subject")}, {LOADED("cache")}, {CHURN}));
    assert_found(outcome);
    ck_assert_int_eq(outcome.answers[LEAKS_FOUND], RUNS);
    ck_assert_double_lt(outcome.since_s, 2);
    ck_assert_double_eq_tol(outcome.full_in_s, (1000 - 160) / 2.0, 40);
}
END_TEST

START_TEST(a_leak_is_found_on_the_line_of_a_larger_cache)
{
    assert_found(judge(collectors[_i], 40, HABITS({LEAK("subject")}, {LOADED("subject")})));
}
END_TEST

START_TEST(a_leak_is_found_on_a_line_that_also_churns_or_holds_for_a_while)
{
    const struct habit brief = {.method = "subject", .rate = 20 * MEGABYTE, .life_s = 0.001};
    const struct habit held = {.method = "subject", .rate = 4 * MEGABYTE, .life_s = 2};
    assert_found(judge(collectors[_i], 60, HABITS({LEAK("subject")}, brief)));
    assert_found(judge(collectors[_i], 60, HABITS({LEAK("subject")}, held)));
}
END_TEST

START_TEST(a_leak_in_bursts_is_found_at_any_moment)
{
    for (int seconds = 42; seconds <= 48; seconds += 3)
        assert_found(judge(collectors[_i], seconds, HABITS({LEAK("subject"), .burst_every_s = 10})));
}
END_TEST

START_TEST(a_leak_that_starts_late_is_found_with_its_start)
{
    const struct habit brief = {.method = "subject", .rate = 2 * MEGABYTE, .life_s = 0.001};
    struct outcome outcome = judge(collectors[_i], 120, HABITS({LEAK("subject"), .from_s = 95}, brief));
    assert_found(outcome);
    ck_assert_double_eq_tol(outcome.since_s, 95, 2);
}
END_TEST

START_TEST(an_array_that_is_copied_as_it_grows_is_found_until_it_stops)
{
    for (int halves = 3; halves <= 4; halves++) {
        const struct habit array = {LEAK("subject"), .array_growth = halves / 2.0, .until_s = 60};
        assert_found(judge(collectors[_i], 30, HABITS(array)));
        assert_found(judge(collectors[_i], 45, HABITS(array)));
        assert_plateau(judge(collectors[_i], 180, HABITS(array)));
    }
}
END_TEST

START_TEST(a_leak_that_stalls_in_a_full_heap_is_found_after_the_out_of_memory_error)
{
    const struct habit filling = {.method = "subject", .rate = 12.6 * MEGABYTE, .until_s = 60};
    const struct habit small = {LEAK("subject"), .until_s = 60};
    struct simulation failed = {THROUGHOUT, .out_of_memory = true};
    assert_found(judge(failed, 100, HABITS(filling, {LOADED("cache")})));
    assert_plateau(judge(collectors[0], 100, HABITS(filling, {LOADED("cache")})));
    assert_plateau(judge(failed, 100, HABITS(small)));
}
END_TEST

START_TEST(a_queue_that_backs_up_is_growing)
{
    assert_found(judge(at_defaults[_i], 45, HABITS({BACKLOG(10, 0.25)})));
    assert_found(judge(at_defaults[_i], 60, HABITS({BACKLOG(40, 0.1)})));
    assert_found(judge(at_defaults[_i], 90, HABITS({BACKLOG(20, 0.04)})));
    assert_found(judge(at_defaults[_i], 45, HABITS({BACKLOG(10, 0.5)})));
}
END_TEST

START_TEST(a_backlog_of_any_kind_never_passes_for_level)
{
    const struct habit backlogs[] = {
        {BACKLOG(10, 0.25)},
        {BACKLOG(10, 0.25), .random_life = true},
        {BACKLOG(10, 0.25), .burst_every_s = 2},
        {BACKLOG(10, 0.25), .from_s = 10},
        {BACKLOG(3, 0.25)},
        {BACKLOG(100, 0.02)},
        {BACKLOG(5, 1)},
    };
    for (size_t i = 0; i < sizeof backlogs / sizeof *backlogs; i++) {
        struct simulation plan = at_defaults[_i];
        for (int forced = 0; forced <= 1; forced++) {
            plan.collect_at_end = forced;
            ck_assert_msg(judge(plan, 47, HABITS(backlogs[i])).answers[LEAKS_NONE] <= 1, "backlog %zu, forced %d", i,
                          forced);
        }
    }
}
END_TEST

START_TEST(a_queue_that_has_reached_its_bound_is_not_growing)
{
    for (int bound_s = 2; bound_s <= 6; bound_s += 2) {
        struct outcome outcome = judge(at_defaults[_i], 45, HABITS({BACKLOG(10, 0.25), .life_max_s = bound_s}));
        /* The last stops only after two thirds of the time, and one collection has little to tell that by. */
        ck_assert_int_le(outcome.verdicts[LEAKS_GROWING], bound_s == 6 && at_defaults[_i].old_every_s == 0);
    }
    if (at_defaults[_i].old_every_s > 0)
        assert_plateau(judge(at_defaults[_i], 60, HABITS({BACKLOG(10, 0.25), .life_max_s = 3})));
}
END_TEST

START_TEST(a_queue_that_rises_and_drains_is_not_growing)
{
    for (int seconds = 24; seconds <= 72; seconds += 6) {
        struct outcome outcome =
            judge(at_defaults[_i], seconds, HABITS({BACKLOG(10, 0.3), .life_s = 0.01, .life_period_s = 24}));
        ck_assert_msg(outcome.verdicts[LEAKS_GROWING] == 0, "at %d s", seconds);
    }
}
END_TEST

START_TEST(a_cache_that_fills_late_is_no_backlog)
{
    for (int from_s = 2; from_s <= 22; from_s += 5) {
        struct outcome outcome = judge(at_defaults[_i], 45, HABITS({HELD("subject", 9), .from_s = from_s}));
        ck_assert_msg(outcome.verdicts[LEAKS_GROWING] == 0, "from %d s", from_s);
        /* One that was still filling in the window's later half is unknown. */
        ck_assert(from_s + 9 > 45 / 2 || outcome.answers[LEAKS_NONE] >= NEARLY_ALL);
    }
}
END_TEST

START_TEST(a_few_old_survivors_among_garbage_are_unknown_and_do_not_block_a_no)
{
    const struct habit kept = {.method = "subject", .rate = MEGABYTE, .until_s = 2, .object_size = 24};
    const struct habit garbage = {.method = "subject", .rate = 50 * MEGABYTE, .life_s = 0.001, .object_size = 24};
    struct outcome outcome = judge(collectors[_i], 45, HABITS(kept, garbage));
    ck_assert_int_ge(outcome.verdicts[LEAKS_UNKNOWN], NEARLY_ALL);
    ck_assert_int_eq(outcome.answers[LEAKS_NONE], RUNS);
}
END_TEST

START_TEST(a_filter_judges_only_the_callers_that_it_keeps)
{
    const struct habit leak = {LEAK("subject"), .caller = "poll"}, other = {LEAK("other")};
    const struct habit catalog = {LOADED("subject"), .caller = "load"};
    const struct habit *habits = HABITS(leak, catalog, other);
    struct outcome whole = judge(collectors[_i], 40, habits);
    struct outcome leaking = judge_with(collectors[_i], 40, habits, (struct leaks_options){.filter = "poll"});
    struct outcome level = judge_with(collectors[_i], 40, habits, (struct leaks_options){.filter = "load"});
    assert_found(leaking);
    assert_plateau(level);
    ck_assert_int_eq(level.answers[LEAKS_NONE], RUNS);
    ck_assert_double_eq(leaking.full_in_s, whole.full_in_s);
    ck_assert_double_eq(level.full_in_s, whole.full_in_s);
}
END_TEST

START_TEST(a_filter_keeps_a_backlog_whose_line_has_another_caller)
{
    const struct habit catalog = {.method = "subject", .caller = "load", .rate = 5 * MEGABYTE, .until_s = 1};
    const struct habit *habits = HABITS({BACKLOG(20, 0.25), .caller = "poll"}, catalog);
    assert_found(judge_with(collectors[0], 45, habits, (struct leaks_options){.filter = "poll"}));
    assert_plateau(judge_with(collectors[0], 45, habits, (struct leaks_options){.filter = "load"}));
}
END_TEST

START_TEST(a_leak_is_named_in_a_heap_that_thrashes_with_no_error)
{
    const struct simulation thrashing = {THROUGHOUT, .pause_permille = 900};
    const struct habit slow = {.method = "subject", .rate = 13 * MEGABYTE, .until_s = 60};
    const struct habit fast = {.method = "subject", .rate = 130 * MEGABYTE, .until_s = 6};
    const struct habit *habits = HABITS(_i ? fast : slow);
    struct outcome outcome = judge(thrashing, 100, habits);
    assert_found(outcome);
    ck_assert_double_eq(outcome.full_in_s, 0);
}
END_TEST

START_TEST(a_full_heap_with_no_growth_in_view_is_no_pass)
{
    const struct habit loaded = {.method = "subject", .rate = 1050 * MEGABYTE, .until_s = 1};
    struct outcome outcome = judge(collectors[0], 30, HABITS(loaded));
    ck_assert_int_eq(outcome.answers[LEAKS_HEAP_FULL], RUNS);
}
END_TEST

START_TEST(only_a_heap_that_is_short_of_room_is_under_pressure)
{
    static const struct {
        int64_t left, live, permille, error_age_s;
        const char *message;
        struct pressure expected;
    } cases[] = {
        {60, 60, 100, 0, NULL, {PRESSURE_NONE, false}},
        {20, 20, 600, 0, NULL, {PRESSURE_NONE, false}},
        {20, 20, 900, 0, NULL, {PRESSURE_THRASHING, false}},
        {75, 75, 600, 0, NULL, {PRESSURE_THRASHING, true}},
        {90, 90, 300, 0, NULL, {PRESSURE_FULL, true}},
        {90, 90, 50, 0, NULL, {PRESSURE_NONE, false}},
        {97, 90, 0, 0, NULL, {PRESSURE_FULL, true}},
        {97, 30, 0, 0, NULL, {PRESSURE_NONE, false}},
        {75, 75, 0, 2, "Java heap space", {PRESSURE_OUT_OF_MEMORY, true}},
        {5, 5, 0, 2, "Java heap space", {PRESSURE_OUT_OF_MEMORY, false}},
        {75, 75, 0, 2, "Metaspace", {PRESSURE_OUT_OF_MEMORY, false}},
        {75, 75, 0, 600, "Java heap space", {PRESSURE_NONE, false}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct jvm_info facts = {.time_ms = 1000000, .heap_max_bytes = 100, .old_collections = 1};
        facts.heap_after_collection_bytes = cases[i].left;
        facts.gc_pause_permille = cases[i].permille;
        facts.out_of_memory_errors = cases[i].message != NULL;
        facts.out_of_memory_ms = facts.time_ms - 1000 * cases[i].error_age_s;
        snprintf(facts.out_of_memory_message, FACT_TEXT_SIZE, "%s", cases[i].message ? cases[i].message : "");
        struct pressure pressure = pressure_of(&facts, (double)cases[i].live);
        ck_assert_msg(pressure.state == cases[i].expected.state &&
                          pressure.heap_is_full == cases[i].expected.heap_is_full,
                      "case %zu", i);
    }
}
END_TEST

START_TEST(what_was_loaded_or_filled_and_stays_level_is_a_plateau)
{
    const struct habit slow = {.method = "subject", .rate = 5 * MEGABYTE, .until_s = 20};
    const struct habit again = {.method = "subject", .rate = 25 * MEGABYTE, .from_s = 20, .until_s = 22};
    assert_plateau(judge(collectors[_i], 15, HABITS({LOADED("subject")})));
    assert_plateau(judge(collectors[_i], 30, HABITS({LOADED("subject")}, again)));
    struct outcome outcome = judge(collectors[_i], 30, HABITS(slow));
    ck_assert_int_eq(outcome.verdicts[LEAKS_PLATEAU], RUNS);
    ck_assert_int_eq(outcome.answers[LEAKS_NONE], RUNS);
    ck_assert_double_eq_tol(outcome.since_s, 18, 2);
}
END_TEST

START_TEST(a_full_cache_that_turns_over_is_a_plateau)
{
    const struct habit evicted = {HELD("subject", 10), .random_life = true};
    const struct habit filling = {LOADED("subject"), .life_s = 10, .random_life = true};
    const struct habit rarely = {.method = "subject", .rate = 2.5 * MEGABYTE, .life_s = 40, .random_life = true};
    const struct habit first = {LOADED("subject"), .life_s = 40, .random_life = true};
    assert_plateau(judge(collectors[_i], 40, HABITS({HELD("subject", 20)})));
    assert_plateau(judge(collectors[_i], 40, HABITS(evicted, filling)));
    assert_plateau(judge(collectors[_i], 40, HABITS(rarely, first)));
    assert_plateau(judge(collectors[_i], 60, HABITS(evicted)));
    assert_plateau(judge(collectors[_i], 60, HABITS({HELD("subject", 10), .object_size = 4 * MEGABYTE})));
}
END_TEST

START_TEST(objects_that_are_promoted_and_released_are_no_leak)
{
    for (int seconds = 15; seconds <= 45; seconds += 15)
        assert_plateau(judge(collectors[_i], seconds, HABITS({HELD("subject", 5)})));
}
END_TEST

START_TEST(a_batch_that_is_built_up_and_released_is_no_leak)
{
    const struct habit batch = {.method = "subject", .rate = 5 * MEGABYTE, .release_every_s = 17};
    for (int seconds = 40; seconds <= 70; seconds += 5) {
        ck_assert_int_eq(judge(collectors[0], seconds, HABITS(batch)).verdicts[LEAKS_GROWING], 0);
        ck_assert_int_eq(judge(collectors[2], seconds, HABITS(batch)).verdicts[LEAKS_GROWING], 0);
    }
}
END_TEST

START_TEST(churn_is_churn)
{
    const struct habit churn = {.method = "subject", .rate = 50 * MEGABYTE, .life_s = 0.05};
    ck_assert_int_eq(judge(collectors[_i], 20, HABITS(churn)).verdicts[LEAKS_CHURN], RUNS);
}
END_TEST

START_TEST(without_an_old_collection_the_apparent_growth_is_ranked_as_unknown)
{
    const struct habit *habits = HABITS({LEAK("subject")}, {LOADED("cache")}, {CHURN});
    struct outcome outcome = judge((struct simulation){NEVER}, 30, habits);
    ck_assert_int_eq(outcome.verdicts[LEAKS_UNKNOWN], RUNS);
    ck_assert_int_eq(outcome.first, RUNS);
    ck_assert_int_ge(outcome.covered, NEARLY_ALL);
    ck_assert_int_eq(outcome.answers[LEAKS_UNCONFIRMED], RUNS);
}
END_TEST

START_TEST(growth_since_the_last_old_collection_is_only_unconfirmed)
{
    struct simulation rare = {.young_every_s = 0.5, .old_every_s = 30};
    struct outcome held = judge(rare, 55, HABITS({HELD("subject", 5)}));
    assert_plateau(held);
    ck_assert_double_eq_tol(held.unconfirmed_bytes, 250 * MEGABYTE, 10 * MEGABYTE);
    struct outcome late = judge(rare, 55, HABITS({LEAK("subject"), .from_s = 31}));
    ck_assert_int_eq(late.verdicts[LEAKS_UNKNOWN], RUNS);
    ck_assert_int_eq(late.answers[LEAKS_UNCONFIRMED], RUNS);
}
END_TEST

START_TEST(a_leak_since_the_last_old_collection_is_not_hidden_by_churn_on_its_line)
{
    const struct habit brief = {.method = "subject", .rate = 20 * MEGABYTE, .life_s = 0.001};
    struct simulation rare = {.young_every_s = 0.5, .old_every_s = 100};
    struct outcome outcome = judge(rare, 190, HABITS({LEAK("subject"), .from_s = 105}, brief));
    ck_assert_int_eq(outcome.verdicts[LEAKS_UNKNOWN], RUNS);
    ck_assert_int_eq(outcome.answers[LEAKS_UNCONFIRMED], RUNS);
}
END_TEST

START_TEST(one_collection_and_the_ages_are_enough)
{
    const struct simulation plans[] = {{.collect_at_end = true}, {ONCE, .late_daemon = true}};
    const struct habit *others = HABITS({LEAK("subject")}, {LOADED("cache")}, {HELD("held", 5)});
    assert_found(judge(plans[_i], 40, others));
    assert_plateau(judge(plans[_i], 40, HABITS({HELD("subject", 5)})));
    assert_plateau(judge(plans[_i], 40, HABITS({LOADED("subject")})));
}
END_TEST

START_TEST(noise_makes_none_of_a_thousand_level_sites_grow)
{
    const struct habit level = {
        .method = "level", .rate = 0.4 * MEGABYTE, .life_s = 12, .random_life = _i, .copies = 1000};
    struct simulation plan = {.young_every_s = 1, .old_every_s = 3};
    ck_assert_int_le(judge(plan, 90, HABITS(level)).others_growing, RUNS / 20);
}
END_TEST

START_TEST(a_small_leak_is_followed_among_many_larger_sites)
{
    const struct habit large = {.method = "large", .rate = 40 * MEGABYTE, .until_s = 1, .copies = 100};
    const struct habit brief = {.method = "subject", .rate = 4 * MEGABYTE, .life_s = 0.001};
    const struct habit leak = {.method = "subject", .rate = MEGABYTE, .from_s = 30};
    assert_found(judge((struct simulation){.old_every_s = 3}, 75, HABITS(leak, brief, large)));
}
END_TEST

START_TEST(a_window_leaves_out_what_came_before)
{
    const struct habit *habits = HABITS({LEAK("subject"), .from_s = 40}, {HELD("subject", 20), .until_s = 15});
    ck_assert_int_eq(judge(collectors[0], 70, habits).verdicts[LEAKS_GROWING], 0);
    assert_found(judge_with(collectors[0], 70, habits, (struct leaks_options){.window_ms = 30000}));
}
END_TEST

START_TEST(too_little_data_is_named)
{
    const struct habit drip = {.method = "subject", .rate = 0.2 * MEGABYTE};
    ck_assert_int_eq(judge(collectors[0], 6, HABITS({LEAK("subject")})).answers[LEAKS_TOO_SHORT], RUNS);
    ck_assert_int_eq(judge(collectors[0], 30, HABITS({.method = "subject"})).answers[LEAKS_NO_SAMPLES], RUNS);
    ck_assert_int_ge(judge(collectors[0], 30, HABITS(drip)).answers[LEAKS_TOO_FEW], RUNS / 2);
}
END_TEST

START_TEST(with_sampling_stopped_there_is_no_verdict)
{
    struct store *store =
        simulate((struct simulation){THROUGHOUT, .seconds = 40, .habits = HABITS({LOADED("subject")})});
    store->profile->facts.sampling = 0;
    struct leaks leaks = leaks_judge(store->profile, (struct leaks_options){0});
    ck_assert_int_eq(leaks.answer, LEAKS_STOPPED);
    leaks_free(&leaks);
    store_free(store);
}
END_TEST

START_TEST(growth_outside_the_heap_is_told_from_growth_in_it)
{
    struct simulation native = {THROUGHOUT, .outside_rate = 5 * MEGABYTE};
    ck_assert_double_eq_tol(judge(native, 30, HABITS({LOADED("subject")})).outside_rate, 5 * MEGABYTE, MEGABYTE / 10);
    ck_assert_double_eq(judge(collectors[0], 30, HABITS({HELD("subject", 100)})).outside_rate, 0);
}
END_TEST

void unit_tests(TCase *tests)
{
    const int each = sizeof collectors / sizeof *collectors, each_default = sizeof at_defaults / sizeof *at_defaults;
    tcase_add_loop_test(tests, a_leak_is_first_beside_a_larger_cache_and_churn, 0, each);
    tcase_add_loop_test(tests, a_leak_is_found_on_the_line_of_a_larger_cache, 0, each);
    tcase_add_loop_test(tests, a_leak_is_found_on_a_line_that_also_churns_or_holds_for_a_while, 0, each);
    tcase_add_loop_test(tests, a_leak_in_bursts_is_found_at_any_moment, 0, each);
    tcase_add_loop_test(tests, a_leak_that_starts_late_is_found_with_its_start, 0, each);
    tcase_add_loop_test(tests, an_array_that_is_copied_as_it_grows_is_found_until_it_stops, 0, each);
    tcase_add_test(tests, a_leak_that_stalls_in_a_full_heap_is_found_after_the_out_of_memory_error);
    tcase_add_loop_test(tests, a_queue_that_backs_up_is_growing, 0, each_default);
    tcase_add_loop_test(tests, a_backlog_of_any_kind_never_passes_for_level, 0, each_default);
    tcase_add_loop_test(tests, a_queue_that_has_reached_its_bound_is_not_growing, 0, each_default);
    tcase_add_loop_test(tests, a_queue_that_rises_and_drains_is_not_growing, 0, each_default);
    tcase_add_loop_test(tests, a_cache_that_fills_late_is_no_backlog, 0, each_default);
    tcase_add_loop_test(tests, a_few_old_survivors_among_garbage_are_unknown_and_do_not_block_a_no, 0, each);
    tcase_add_loop_test(tests, a_filter_judges_only_the_callers_that_it_keeps, 0, each);
    tcase_add_test(tests, a_filter_keeps_a_backlog_whose_line_has_another_caller);
    tcase_add_loop_test(tests, a_leak_is_named_in_a_heap_that_thrashes_with_no_error, 0, 2);
    tcase_add_test(tests, a_full_heap_with_no_growth_in_view_is_no_pass);
    tcase_add_test(tests, only_a_heap_that_is_short_of_room_is_under_pressure);
    tcase_add_loop_test(tests, what_was_loaded_or_filled_and_stays_level_is_a_plateau, 0, each);
    tcase_add_loop_test(tests, a_full_cache_that_turns_over_is_a_plateau, 0, each);
    tcase_add_loop_test(tests, objects_that_are_promoted_and_released_are_no_leak, 0, each);
    tcase_add_test(tests, a_batch_that_is_built_up_and_released_is_no_leak);
    tcase_add_loop_test(tests, churn_is_churn, 0, each);
    tcase_add_test(tests, without_an_old_collection_the_apparent_growth_is_ranked_as_unknown);
    tcase_add_test(tests, growth_since_the_last_old_collection_is_only_unconfirmed);
    tcase_add_test(tests, a_leak_since_the_last_old_collection_is_not_hidden_by_churn_on_its_line);
    tcase_add_loop_test(tests, one_collection_and_the_ages_are_enough, 0, 2);
    tcase_add_loop_test(tests, noise_makes_none_of_a_thousand_level_sites_grow, 0, 2);
    tcase_add_test(tests, a_small_leak_is_followed_among_many_larger_sites);
    tcase_add_test(tests, a_window_leaves_out_what_came_before);
    tcase_add_test(tests, too_little_data_is_named);
    tcase_add_test(tests, with_sampling_stopped_there_is_no_verdict);
    tcase_add_test(tests, growth_outside_the_heap_is_told_from_growth_in_it);
}
