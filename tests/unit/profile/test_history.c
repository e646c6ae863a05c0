#include "daemon/store/store.h"
#include "profile/model/history.h"
#include "tests/unit/simulated_jvm.h"
#include "tests/unit/unit.h"

static const int64_t second_ms = 1000, day_ms = (int64_t)24 * 3600 * 1000;

START_TEST(forty_days_leave_thirty_by_the_second_at_first)
{
    struct history history = {0};
    int64_t now_ms = 0;
    size_t most = 0;
    for (; now_ms < 40 * day_ms; now_ms += now_ms < 40 * day_ms - 7200 * second_ms ? 300 * second_ms : second_ms) {
        history_add(&history, &(struct history_point){.time_ms = now_ms});
        most = history.count > most ? history.count : most;
    }
    ck_assert_uint_lt(most, HISTORY_POINTS_MAX);
    const struct history_point *last = &history.points[history.count - 1];
    ck_assert_double_eq_tol((double)(last->time_ms - history.points[0].time_ms), 29.5 * (double)day_ms,
                            (double)day_ms / 2);
    ck_assert_int_eq(last[-60].time_ms, last->time_ms - 60 * second_ms);
    for (const struct history_point *point = history.points; point < last - 60; point++)
        ck_assert_int_le(point[1].time_ms - point->time_ms, (last->time_ms - point->time_ms) / 8);
    history_clear(&history);
}
END_TEST

START_TEST(thinning_keeps_confirmed_points_and_the_peak)
{
    struct history history = {0};
    for (int64_t second = 0; second < 3600; second++)
        history_add(&history, &(struct history_point){.time_ms = second * second_ms,
                                                      .confirmed = second % 601 == 7,
                                                      .heap_peak_bytes = second == 11 ? 900 : 100});
    int confirmed = 0;
    for (size_t i = 0; i < history.count; i++)
        confirmed += history.points[i].confirmed;
    ck_assert_int_eq(confirmed, 6);
    ck_assert_int_eq(history.points[0].heap_peak_bytes, 900);
    ck_assert_int_eq(history.points[1].heap_peak_bytes, 100);
    history_clear(&history);
}
END_TEST

START_TEST(a_site_that_loses_its_place_joins_the_rest)
{
    struct history history = {0};
    history_follow(&history, 0, "Old.site:1", "byte[]", 0);
    history_add(&history, &(struct history_point){.time_ms = 0, .cells = {{.bytes = 5}}});
    ck_assert_float_eq(history_cell_at(&history, history.points, HISTORY_SITES)->bytes, 0);
    history_follow(&history, 0, "New.site:2", "byte[]", second_ms);
    ck_assert_float_eq(history.points[0].rest.bytes, 5);
    ck_assert_uint_eq(history_find(&history, "Old.site:1", "byte[]"), HISTORY_SITES);
    ck_assert_ptr_null(history_cell_at(&history, history.points, history_find(&history, "New.site:2", "byte[]")));
    history_clear(&history);
}
END_TEST

START_TEST(the_largest_and_the_rising_are_followed_and_all_is_summed)
{
    const struct habit habits[] = {
        {.method = "many", .rate = 30 * MEGABYTE, .until_s = 1, .copies = 200},
        {.method = "large", .rate = 200 * MEGABYTE, .from_s = 5, .until_s = 6},
        {.method = "rising", .rate = MEGABYTE, .from_s = 20},
        {0},
    };
    struct store *store = simulate((struct simulation){.seed = 1, .seconds = 35, .old_every_s = 1, .habits = habits});
    struct profile *profile = store->profile;
    const struct history *history = &profile->history;
    size_t large = history_find(history, "Sim.large:1", "byte[]");
    ck_assert_uint_lt(large, HISTORY_SITES);
    ck_assert_uint_lt(history_find(history, "Sim.rising:1", "byte[]"), HISTORY_SITES);

    /* Pruning gives every origin a new id. */
    store->limits.growth = 0;
    struct idmaps maps = {0};
    store_prune_if_due(store, &maps);
    profile->facts.time_ms += second_ms;
    history_recorder_tick(&store->recorder, profile);
    const struct history_point *last = &history->points[history->count - 1];
    ck_assert_float_eq(last->cells[large].bytes, last[-1].cells[large].bytes);
    double recorded = last->rest.bytes, live = 0;
    for (size_t i = 0; i < history->site_count; i++)
        recorded += last->cells[i].bytes;
    for (size_t i = 0; i < profile->samples.count; i++)
        live += (double)profile->samples.items[i].size * profile->samples.items[i].live_weight;
    ck_assert_double_eq_tol(recorded, live, live / 1e4);
    store_free(store);
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_test(tests, forty_days_leave_thirty_by_the_second_at_first);
    tcase_add_test(tests, thinning_keeps_confirmed_points_and_the_peak);
    tcase_add_test(tests, a_site_that_loses_its_place_joins_the_rest);
    tcase_add_test(tests, the_largest_and_the_rising_are_followed_and_all_is_summed);
}
