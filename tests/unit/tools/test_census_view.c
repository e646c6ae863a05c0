#include "profile/util/memory.h"
#include "tests/unit/made_census.h"
#include "tests/unit/unit.h"
#include "tools/json/census_json.h"
#include "tools/text/census_text.h"

#include <stdlib.h>
#include <string.h>

#define TABLE "java.util.HashMap.table"
#define REFERENT "~java.lang.ref.Reference.referent"
#define MIB (UINT64_C(1) << 20)

static struct profile *profile;
static struct census *census;
static struct census_view_options options;
static char *text;
static json_t *json;

static void set_up(void)
{
    setenv("LC_ALL", "C", 1);
    setenv("COLUMNS", "200", 1);
    profile = profile_new();
    census = census_new();
    census_keep(&profile->censuses, census, 0);
    options = (struct census_view_options){.most_rows = CENSUS_VIEW_SCREEN};
    text = NULL;
    json = NULL;
}

static void tear_down(void)
{
    profile_free(profile);
    free(text);
    json_decref(json);
}

static void render(void)
{
    free(text);
    json_decref(json);
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    struct census_view view = census_view_open(profile, census, options);
    census_text_print(&view, out);
    fclose(out);
    json = census_json(&view);
    census_view_close(&view);
}

#define EXPECT(words) ck_assert_msg(strstr(text, words), "no '%s' in:\n%s", words, text)
#define EXPECT_NO(words) ck_assert_msg(!strstr(text, words), "'%s' in:\n%s", words, text)

static void expect_json(const char *list, size_t index, const char *key, const char *expected)
{
    json_t *value = json_object_get(json_array_get(json_object_get(json, list), index), key);
    char *dump = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    ck_assert_pstr_eq(dump, expected);
    free(dump);
}

static struct wire_census_row *hold(const char *holder, uint64_t bytes)
{
    char *path = memory_format("%s " TABLE " []", holder);
    made_census_put(census, path, bytes);
    free(path);
    return made_census_row(census, holder, TABLE);
}

START_TEST(a_row_has_its_path_its_classes_and_what_it_retains)
{
    struct wire_census_row *row = hold("com.acme.Shop.ORDERS", 90 * MIB);
    row->retained_bytes = 89 * MIB;
    row->classes[row->class_count++] = (struct wire_row_class){made_census_class(census, "a.Order"), 7, 45 * MIB};
    hold("com.acme.Shop.USERS", 10 * MIB);
    render();
    EXPECT("90 MiB  90%  static com.acme.Shop.ORDERS -> HashMap.table\n");
    EXPECT("retains 89 MiB; 944k objects: Order 50%\n");
    expect_json("rows", 0, "path", "[\"com.acme.Shop.ORDERS\",\"java.util.HashMap.table\"]");
    expect_json("rows", 0, "holder", "[\"com.acme.Shop.ORDERS\"]");
    expect_json("rows", 0, "classes", "[{\"class\":\"a.Order\",\"bytes\":47185920,\"objects\":7}]");
    expect_json("rows", 1, "retained_bytes", "null");
}
END_TEST

START_TEST(a_long_path_keeps_its_root_holder_and_end_within_the_width)
{
    char path[2048] = "org.acme.startup.Bootstrap.daemon";
    for (int i = 0; i < 28; i++)
        snprintf(path + strlen(path), 64, " org.acme.Container%d.child", i);
    snprintf(path + strlen(path), 64, " org.acme.Server.sessions");
    hold(path, 90 * MIB);
    hold("org.acme.server.connector.Acceptor.run@http-nio-*.*.*.*-*-acceptor-of-a-long-name", 100);
    setenv("COLUMNS", _i == 0 ? "80" : "120", 1);
    render();
    EXPECT("100%  Server.sessions -> HashMap.table\n");
    EXPECT("from static org.acme.startup.Bootstrap.daemon -> ...");
    EXPECT("Container27.child");
    EXPECT_NO("Container14");
    for (const char *line = text; *line; line = strchr(line, '\n') + 1)
        ck_assert_uint_le(strcspn(line, "\n"), _i == 0 ? 80 : 120);
    ck_assert_uint_eq(json_array_size(json_object_get(json_array_get(json_object_get(json, "rows"), 0), "path")), 31);
    options.whole_paths = true;
    render();
    EXPECT("Container14");
    EXPECT_NO("...");
}
END_TEST

START_TEST(a_rest_is_no_prefix_of_the_rows_under_it)
{
    hold("a.A.STATE a.State.cache", 90 * MIB);
    made_census_put(census, "a.A.STATE", 10 * MIB);
    struct wire_census_row *row = made_census_row(census, "a.A.STATE", "");
    row->bytes = 10 * MIB;
    row->rest = true;
    render();
    expect_json("rows", 1, "path", "[\"a.A.STATE\",\"(the rest)\"]");
}
END_TEST

START_TEST(soft_rows_are_apart_and_all_parts_add_up)
{
    made_census_put(census, "a.A.CACHE a.Cache.pages [] " REFERENT, 70 * MIB);
    made_census_row(census, "a.A.CACHE a.Cache.pages [] " REFERENT, "");
    made_census_put(census, "a.B.LIGHT " REFERENT, 4 * MIB);
    hold("a.A.LIST", 20 * MIB);
    made_census_put(census, "a.C.LIGHT", 6 * MIB);
    render();
    ck_assert_uint_eq(json_array_size(json_object_get(json, "rows")), 1);
    expect_json("rows", 0, "bytes", "20971520");
    expect_json("soft_rows", 0, "holder", "[\"a.A.CACHE\",\"a.Cache.pages\"]");
    ck_assert_int_eq(json_integer_value(json_object_get(json, "other_bytes")), 6 * MIB);
    ck_assert_int_eq(json_integer_value(json_object_get(json, "other_soft_bytes")), 4 * MIB);
    EXPECT("Held only by soft references");
    ck_assert(strstr(text, "a.A.LIST") < strstr(text, "Held only") &&
              strstr(text, "Held only") < strstr(text, "pages"));
}
END_TEST

START_TEST(one_heavy_instance_is_told_from_many_equal_ones)
{
    struct wire_census_row *row = hold("a.Broker.QUEUES [] a.Queue.messages", 100 * MIB);
    census->nodes[row->holder].instances = 1000;
    census->nodes[row->holder].largest_bytes = 95 * MIB;
    made_census_put(census, "a.Server.SESSIONS " TABLE " [] a.Session.cart", 40 * MIB);
    hold("a.Server.SESSIONS", 10 * MIB)->entries = 1000;
    struct census_node *buckets = made_census_put(census, "a.Server.SESSIONS " TABLE " []", 0);
    buckets->instances = 800;
    buckets->largest_bytes = 80 << 10;
    render();
    EXPECT("1 of 1,000 Queue has 95%");
    EXPECT("spread over 1,000 entries, none above 0.2%; 80% is in Session.cart");
}
END_TEST

START_TEST(one_heavy_list_in_a_map_of_lists_is_told)
{
    const char *lists = TABLE " [] java.util.HashMap$Node.value java.util.ArrayList.elementData";
    char *path = memory_format("a.Shop.BY_USER %s", lists);
    struct census_node *end = made_census_put(census, path, 100 * MIB);
    free(path);
    end->instances = 300;
    end->largest_bytes = 95 * MIB;
    made_census_row(census, "a.Shop.BY_USER", lists)->entries = 20000;
    render();
    EXPECT("1 of 300 ArrayList has 95%; 20,000 entries in all");
    expect_json("rows", 0, "instances", "300");
}
END_TEST

START_TEST(both_holders_of_the_same_objects_are_named)
{
    struct wire_census_row *row = hold("a.Shop.BY_ID", 100 * MIB);
    row->retained_bytes = MIB;
    row->sharers[row->sharer_count++] =
        (struct wire_row_sharer){made_census_node(census, "a.Shop.BY_NAME " TABLE), 99 * MIB};
    render();
    EXPECT("99% is also held by static a.Shop.BY_NAME -> HashMap.table, so clearing only one frees little");
    expect_json("rows", 0, "also_held_by",
                "[{\"path\":[\"a.Shop.BY_NAME\",\"" TABLE "\"],\"root\":\"static\",\"bytes\":103809024}]");
}
END_TEST

START_TEST(a_light_row_with_much_direct_memory_stays_on_the_screen)
{
    for (unsigned i = 0; i < 30; i++) {
        char name[32];
        snprintf(name, sizeof name, "a.A.F%u", i);
        hold(name, (40 - i) * MIB);
    }
    hold("a.Pool.BUFFERS", 4000)->direct_bytes = census->totals.direct_bytes = 512 * MIB;
    render();
    EXPECT("a.Pool.BUFFERS");
    EXPECT("512 MiB of direct memory; 40 objects");
    EXPECT_NO("a.A.F29");
    ck_assert(strstr(text, "a.Pool.BUFFERS") < strstr(text, "a.A.F0"));
    options.most_rows = 2;
    render();
    ck_assert_uint_eq(json_array_size(json_object_get(json, "rows")), 2);
    EXPECT("-n shows 29 more");
}
END_TEST

static void add_loaders(const char *class, const char *path, uint64_t count)
{
    struct wire_census_loaders loaders = {made_census_class(census, class), made_census_node(census, path), count,
                                          count};
    ck_assert_pstr_eq(census_add_loaders(census, loaders), NULL);
}

START_TEST(loaders_of_one_class_are_counted_and_reflection_does_not_crowd_them_out)
{
    add_loaders("jdk.internal.reflect.DelegatingClassLoader", "a.A.METHODS", 900);
    add_loaders("a.WebLoader", "a.Server.CONTEXT", 1);
    add_loaders("a.Single", "a.Server.COMMON", 1);
    add_loaders("a.WebLoader", "a.Leak.OLD []", 20);
    render();
    EXPECT("21 WebLoader, with 21 classes\n    20 kept by static a.Leak.OLD -> []\n     1 kept by static "
           "a.Server.CONTEXT");
    EXPECT_NO("Delegating");
    EXPECT_NO("Single");
    expect_json("loaders", 0, "count", "21");
    expect_json("loaders", 2, "count", "900");
}
END_TEST

START_TEST(what_is_in_use_and_not_reached_is_not_called_garbage)
{
    hold("a.A.LIST", 10 * MIB);
    census->heap_used = 110 * MIB;
    census->totals.unread = 3;
    render();
    EXPECT("The other 100 MiB is garbage not yet collected, or is held where the census can't see.");
    EXPECT("3 of the references could not be followed");
    ck_assert_int_eq(json_integer_value(json_object_get(json_object_get(json, "census"), "unexplained_bytes")),
                     100 * MIB);
}
END_TEST

/* A census of a heap of 100 MiB that is named after its heaviest holder. */
static void add_census(struct censuses *censuses, const char *holder, uint64_t mib, int64_t time_s)
{
    struct census *made = census_new();
    made_census_put(made, "a.A.CACHE " REFERENT, MIB);
    made_census_row(made, "a.A.CACHE " REFERENT, "");
    made_census_put(made, holder, mib * MIB);
    made_census_row(made, holder, "");
    made->heap_max = 100 * MIB;
    made->time_ms = time_s * 1000;
    census_keep(censuses, made, 0);
}

START_TEST(an_error_is_explained_by_the_nearest_census_of_a_full_heap)
{
    struct profile *ended = profile_new();
    add_census(&ended->censuses, "a.A.EARLY", 5, 1000);
    ended->facts.heap_max_bytes = 100 * MIB;
    ended->facts.out_of_memory_errors = 1;
    ended->facts.out_of_memory_ms = ended->facts.time_ms = 9000 * 1000L;
    struct subject subject = subject_open(ended, NULL);
    ck_assert_ptr_null(strstr(subject.alarm, "census"));
    subject_close(&subject);

    add_census(&ended->censuses, "a.A.LEAK", 89, 8970);
    add_census(&ended->censuses, "a.A.AFTERWARDS", 5, 9001);
    struct summary *summary = summary_of(ended);
    json = summary_json(summary);
    subject = subject_of_summary(summary_parse(json));
    text = memory_format("%s", subject.alarm);
    EXPECT("In a census 30 s before the error, 99% of the reachable heap (89 MiB) was held by static a.A.LEAK.");
    subject_close(&subject);
    summary_free(summary);
    profile_free(ended);
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_row_has_its_path_its_classes_and_what_it_retains);
    tcase_add_loop_test(tests, a_long_path_keeps_its_root_holder_and_end_within_the_width, 0, 2);
    tcase_add_test(tests, a_rest_is_no_prefix_of_the_rows_under_it);
    tcase_add_test(tests, soft_rows_are_apart_and_all_parts_add_up);
    tcase_add_test(tests, one_heavy_instance_is_told_from_many_equal_ones);
    tcase_add_test(tests, one_heavy_list_in_a_map_of_lists_is_told);
    tcase_add_test(tests, both_holders_of_the_same_objects_are_named);
    tcase_add_test(tests, a_light_row_with_much_direct_memory_stays_on_the_screen);
    tcase_add_test(tests, loaders_of_one_class_are_counted_and_reflection_does_not_crowd_them_out);
    tcase_add_test(tests, what_is_in_use_and_not_reached_is_not_called_garbage);
    tcase_add_test(tests, an_error_is_explained_by_the_nearest_census_of_a_full_heap);
}
