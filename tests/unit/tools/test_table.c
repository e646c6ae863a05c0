#include "tests/unit/unit.h"
#include "tools/cli/layout.h"
#include "tools/cli/table.h"
#include "tools/cli/units.h"

#include <stdlib.h>
#include <string.h>

static void assert_words(struct words words, const char *expected)
{
    ck_assert_str_eq(words.text, expected);
}

static void assert_row(size_t width, const char *expected)
{
    static const struct table_column columns[] = {{"A", TABLE_NUMBER}, {"B", TABLE_EXTRA}, {"C", TABLE_NAME}, {0}};
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    struct table *table = table_new(columns);
    table_add_row(table, (const char *[]){"1 ± 2", "50%", "com.acme.Cache.remember:42"});
    table_finish(table, out, width);
    fclose(out);
    ck_assert_str_eq(strchr(text, '\n') + 1, expected);
    free(text);
}

START_TEST(a_narrow_table_loses_packages_then_extras_then_letters)
{
    assert_row(38, "1 ± 2  50%  com.acme.Cache.remember:42\n");
    assert_row(37, "1 ± 2  50%  c.a.Cache.remember:42\n");
    assert_row(32, "1 ± 2  50%  Cache.remember:42\n");
    assert_row(24, "1 ± 2  Cache.remember:42\n");
    assert_row(20, "1 ± 2  Cach…ember:42\n");
}
END_TEST

START_TEST(a_jar_has_no_package)
{
    char *name = layout_name("shop-1.2.jar", LAYOUT_BARE, LAYOUT_UNLIMITED);
    ck_assert_str_eq(name, "shop-1.2.jar");
    free(name);
}
END_TEST

START_TEST(wide_and_combining_characters_are_measured_and_cut_in_columns)
{
    ck_assert_uint_eq(layout_measure("注文e\xCC\x81"), 5);
    char *name = layout_name("注文注文注文.run:1", LAYOUT_WHOLE, 12);
    ck_assert_str_eq(name, "注文….run:1");
    free(name);
}
END_TEST

START_TEST(a_change_has_a_sign_and_may_be_smaller_than_its_error)
{
    assert_words(units_change(120 << 20, 16 << 20, true), "+120 ± 16 MiB");
    assert_words(units_change(120 << 20, 16 << 20, false), "120 ± 16 MiB");
    assert_words(units_change(-2048, 0, false), "-2.0 KiB");
    assert_words(units_change(-1000, 300 << 20, true), "0 ± 300 MiB");
}
END_TEST

START_TEST(a_sparkline_runs_from_its_base_to_the_largest_value)
{
    const double rising[] = {10, 11, 12, 13, 14, 15, 16, 17, 17, 17, 17, 17}, nothing[] = {0};
    assert_words(units_sparkline(rising, 12, 10, true), "▁▂▃▄▅▆▇█████");
    assert_words(units_sparkline(rising, 12, 0, false), "=+++**######");
    assert_words(units_sparkline(nothing, 1, 0, false), "____________");
}
END_TEST

START_TEST(numbers_have_units_and_three_digits_at_most)
{
    assert_words(units_size(999), "999 B");
    assert_words(units_size(1000), "1.0 KiB");
    assert_words(units_size(120 << 20), "120 MiB");
    assert_words(units_count(1234), "1.2k");
    assert_words(units_duration(90 * 60e3), "90 min");
    assert_words(units_share(1, 1000), "<1%");
}
END_TEST

START_TEST(an_estimate_shows_how_sure_it_is)
{
    assert_words(units_estimate(120 << 20, 16 << 20, 5), "120 ± 16 MiB");
    assert_words(units_estimate(1 << 20, 2 << 20, 4), "at most 3.0 MiB");
    assert_words(units_estimate(120 << 20, 1, 1000), "120.00 ± 0.01 MiB");
    assert_words(units_estimate(1 << 20, 124 << 20, 50), "at most 125 MiB");
    assert_words(units_estimate(48, 0, 1), "48 B");
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_test(tests, a_narrow_table_loses_packages_then_extras_then_letters);
    tcase_add_test(tests, a_jar_has_no_package);
    tcase_add_test(tests, wide_and_combining_characters_are_measured_and_cut_in_columns);
    tcase_add_test(tests, a_change_has_a_sign_and_may_be_smaller_than_its_error);
    tcase_add_test(tests, a_sparkline_runs_from_its_base_to_the_largest_value);
    tcase_add_test(tests, numbers_have_units_and_three_digits_at_most);
    tcase_add_test(tests, an_estimate_shows_how_sure_it_is);
}
