#include "profile/census/census_diff.h"
#include "profile/util/memory.h"
#include "tests/unit/made_census.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <string.h>

#define TABLE "java.util.HashMap.table"

static struct census *old, *new;
static struct census_diff diff;

static void set_up(void)
{
    old = census_new();
    new = census_new();
    diff = (struct census_diff){0};
}

static void tear_down(void)
{
    census_diff_clear(&diff);
    census_free(old);
    census_free(new);
}

/* A map with its row. */
static struct wire_census_row *hold(struct census *census, const char *holder, uint64_t bytes)
{
    char *path = memory_format("%s " TABLE " []", holder);
    made_census_put(census, path, bytes);
    free(path);
    struct wire_census_row *row = made_census_row(census, holder, TABLE);
    row->entries = bytes / 100;
    return row;
}

static void expect_path(struct census_path path, const char *expected)
{
    char text[512] = "", *end = text;
    for (size_t i = 0; i < path.links.count; i++)
        end = stpcpy(stpcpy(end, i > 0 ? " " : ""), path.links.items[i]);
    ck_assert_str_eq(text, expected);
    string_list_clear(&path.links);
}

static void expect_row(size_t index, const char *path, int64_t before, int64_t after)
{
    ck_assert_uint_lt(index, diff.count);
    expect_path(census_diff_path(&diff, &diff.rows[index], HOLDERS_FULL), path);
    ck_assert_int_eq(diff.rows[index].sums[CENSUS_BEFORE].bytes, before);
    ck_assert_int_eq(diff.rows[index].sums[CENSUS_AFTER].bytes, after);
}

static void compare(size_t rows)
{
    diff = census_diff_between(old, new);
    ck_assert_uint_eq(diff.count, rows);
}

START_TEST(holders_are_matched_by_path_and_ranked_by_their_change)
{
    hold(old, "a.A.SAME", 9000);
    hold(old, "a.A.SHRINKS", 8000);
    hold(old, "a.A.GROWS", 1000);
    hold(new, "a.A.GROWS", 4000);
    hold(new, "a.A.SAME", 9000);
    hold(new, "a.A.SHRINKS", 3000);
    compare(2);
    expect_row(0, "a.A.SHRINKS " TABLE, 8000, 3000);
    expect_row(1, "a.A.GROWS " TABLE, 1000, 4000);
    ck_assert_int_eq(census_diff_change(&diff.rows[1]).objects, 30);
    ck_assert_int_eq(census_diff_change(&diff.total).bytes, -2000);
    ck_assert(diff.rows[0].error == 0 && !diff.rows[0].moved);
}
END_TEST

START_TEST(a_map_of_few_entries_and_then_many_is_one_row)
{
    hold(old, "a.Server.SESSIONS " TABLE " [] a.Session.cart", 3000);
    made_census_put(new, "a.Server.SESSIONS " TABLE " [] a.Session.cart " TABLE, 80000);
    hold(new, "a.Server.SESSIONS", 10000);
    diff = _i == 0 ? census_diff_between(old, new) : census_diff_between(new, old);
    ck_assert_uint_eq(diff.count, 1);
    expect_row(0, "a.Server.SESSIONS " TABLE, _i == 0 ? 3000 : 90000, _i == 0 ? 90000 : 3000);
}
END_TEST

START_TEST(a_field_that_outgrows_its_object_gets_a_row_of_its_own)
{
    made_census_put(old, "a.A.STATE a.State.cache " TABLE, 200);
    made_census_put(old, "a.A.STATE", 1000);
    made_census_row(old, "a.A.STATE", "");
    hold(new, "a.A.STATE a.State.cache", 50000);
    made_census_put(new, "a.A.STATE", 1100);
    compare(2);
    expect_row(0, "a.A.STATE a.State.cache " TABLE, 200, 50000);
    expect_row(1, "a.A.STATE (the rest)", 1000, 1100);
}
END_TEST

START_TEST(a_holder_that_was_too_light_for_the_tree_has_a_bound)
{
    made_census_put(old, "a.A.STATE", 700);
    hold(old, "a.A.OTHER", 90000);
    hold(new, "a.A.OTHER", 90000);
    hold(new, "a.A.STATE a.State.cache", 50000);
    compare(1);
    expect_row(0, "a.A.STATE a.State.cache " TABLE, 0, 50000);
    ck_assert_int_eq(diff.rows[0].error, 700);
}
END_TEST

START_TEST(a_holder_under_another_root_shows_only_its_growth)
{
    hold(old, "a.Timer.TASKS a.Task.broker a.Broker.queue", 50000);
    hold(new, "a.Beans.ALL [] a.View.broker a.Broker.queue", 52000);
    compare(1);
    expect_row(0, "a.Beans.ALL [] a.View.broker a.Broker.queue " TABLE, 50000, 52000);
    ck_assert(diff.rows[0].moved && diff.rows[0].error == 0);
    expect_path(census_diff_old_path(&diff, &diff.rows[0], HOLDERS_FULL), "a.Timer.TASKS a.Task.broker a.Broker.queue");
}
END_TEST

START_TEST(another_root_and_another_cut_together_are_one_row)
{
    hold(old, "a.One.ROOT a.Server.sessions " TABLE " [] a.Session.cart", 30000);
    made_census_put(new, "a.Two.ROOT a.Server.sessions " TABLE " [] a.Session.cart", 80000);
    hold(new, "a.Two.ROOT a.Server.sessions", 10000);
    compare(1);
    expect_row(0, "a.Two.ROOT a.Server.sessions " TABLE, 30000, 90000);
}
END_TEST

START_TEST(a_variable_that_a_thread_hands_on_is_one_holder)
{
    hold(old, "a.Main.load@main", 50000);
    hold(new, "a.Main.serve@main", 51000);
    compare(1);
    expect_row(0, "local variable of a.Main.serve in thread main " TABLE, 50000, 51000);
}
END_TEST

START_TEST(two_fields_with_the_same_objects_do_not_trade_them)
{
    struct wire_census_row *row = hold(old, "a.Shop.BY_ID", 50000);
    row->sharers[row->sharer_count++] = (struct wire_row_sharer){made_census_node(old, "a.Shop.BY_NAME " TABLE), 50000};
    hold(new, "a.Shop.BY_NAME", 53000);
    compare(1);
    expect_row(0, "a.Shop.BY_NAME " TABLE, 50000, 53000);
}
END_TEST

START_TEST(two_caches_of_one_class_that_both_stay_are_two_rows)
{
    hold(old, "a.A.USERS a.Cache.map", 50000);
    hold(old, "a.A.PAGES a.Cache.map", 1000);
    hold(new, "a.A.USERS a.Cache.map", 1000);
    hold(new, "a.A.PAGES a.Cache.map", 60000);
    compare(2);
    expect_row(0, "a.A.PAGES a.Cache.map " TABLE, 1000, 60000);
    expect_row(1, "a.A.USERS a.Cache.map " TABLE, 50000, 1000);
}
END_TEST

START_TEST(entries_that_leave_one_map_and_fill_another_are_no_move)
{
    made_census_put(old, "a.A.WAITING " TABLE " [] a.Job.data", 50000)->instances = 500;
    hold(old, "a.A.WAITING", 1000);
    made_census_put(new, "a.A.DONE " TABLE " [] a.Job.data", 60000)->instances = 600;
    hold(new, "a.A.DONE", 1000);
    compare(2);
    expect_row(0, "a.A.DONE " TABLE, 0, 61000);
    expect_row(1, "a.A.WAITING " TABLE, 51000, 0);
}
END_TEST

START_TEST(what_is_softly_held_is_no_growth)
{
    hold(old, "a.A.CACHE", 1000);
    hold(new, "a.A.CACHE", 1000);
    made_census_put(new, "a.A.CACHE " TABLE " [] ~java.lang.ref.Reference.referent a.Page.body", 90000);
    made_census_row(new, "a.A.CACHE " TABLE " [] ~java.lang.ref.Reference.referent", "");
    compare(0);
    ck_assert_int_eq(diff.total.sums[CENSUS_AFTER].bytes, 1000);
}
END_TEST

START_TEST(growth_in_direct_memory_alone_ranks_with_the_rest)
{
    hold(old, "a.A.LIST", 1000);
    hold(new, "a.A.LIST", 2000);
    hold(old, "a.A.BUFFERS", 1000);
    for (uint32_t id = (uint32_t)hold(new, "a.A.BUFFERS", 1000)->end; id; id = new->nodes[id].parent)
        new->nodes[id].direct_bytes = new->nodes[0].direct_bytes = 70000;
    compare(2);
    expect_row(0, "a.A.BUFFERS " TABLE, 1000, 1000);
    ck_assert_int_eq(census_diff_change(&diff.rows[0]).direct_bytes, 70000);
}
END_TEST

/* So few names that paths share their fields, and many look like moves. Each root has a row, so all bytes do. */
static void fill_at_random(struct census *census, uint64_t *seed)
{
    static const char *const links[] = {"a.A.x", "a.A.y", "a.B.z", "[]", TABLE};
    for (int i = 0; i < 30; i++) {
        char path[256], *end = stpcpy(path, links[unit_random(seed) % 3]);
        made_census_row(census, path, "");
        for (uint64_t depth = unit_random(seed) % 6; depth > 0; depth--)
            end = stpcpy(stpcpy(end, " "), links[unit_random(seed) % 5]);
        made_census_put(census, path, 100 << unit_random(seed) % 10)->instances = 1 + unit_random(seed) % 3;
        if (unit_random(seed) % 2) {
            struct wire_census_row *row = made_census_row(census, path, "");
            row->sharers[row->sharer_count++] =
                (struct wire_row_sharer){1 + unit_random(seed) % (census->node_count - 1), row->bytes};
        }
    }
}

START_TEST(the_rows_of_any_two_add_up_to_the_change_in_all)
{
    uint64_t seed = (uint64_t)_i + 1;
    fill_at_random(old, &seed);
    fill_at_random(new, &seed);
    diff = census_diff_between(old, old);
    ck_assert_uint_eq(diff.count, 0);
    census_diff_clear(&diff);
    diff = census_diff_between(old, new);
    int64_t sum = 0;
    for (const struct census_diff_row *row = diff.rows; row < diff.rows + diff.count; row++) {
        ck_assert(row->sums[CENSUS_BEFORE].bytes >= 0 && row->sums[CENSUS_AFTER].bytes >= 0);
        ck_assert(!row->moved || row->nodes[CENSUS_BEFORE] > 0);
        sum += census_diff_change(row).bytes;
    }
    ck_assert_int_eq(sum, (int64_t) new->totals.bytes - (int64_t)old->totals.bytes);
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, holders_are_matched_by_path_and_ranked_by_their_change);
    tcase_add_loop_test(tests, a_map_of_few_entries_and_then_many_is_one_row, 0, 2);
    tcase_add_test(tests, a_field_that_outgrows_its_object_gets_a_row_of_its_own);
    tcase_add_test(tests, a_holder_that_was_too_light_for_the_tree_has_a_bound);
    tcase_add_test(tests, a_holder_under_another_root_shows_only_its_growth);
    tcase_add_test(tests, another_root_and_another_cut_together_are_one_row);
    tcase_add_test(tests, a_variable_that_a_thread_hands_on_is_one_holder);
    tcase_add_test(tests, two_fields_with_the_same_objects_do_not_trade_them);
    tcase_add_test(tests, two_caches_of_one_class_that_both_stay_are_two_rows);
    tcase_add_test(tests, entries_that_leave_one_map_and_fill_another_are_no_move);
    tcase_add_test(tests, what_is_softly_held_is_no_growth);
    tcase_add_test(tests, growth_in_direct_memory_alone_ranks_with_the_rest);
    tcase_add_loop_test(tests, the_rows_of_any_two_add_up_to_the_change_in_all, 0, 30);
}
