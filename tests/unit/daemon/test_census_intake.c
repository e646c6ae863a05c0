/* The records of a census on their way into a store: what is refused, what is kept, and for how long. */
#include "daemon/store/census_intake.h"
#include "tests/unit/unit.h"
#include "wire/encode.h"

#include <stdio.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define TEXT(literal)                                                                                                  \
    {                                                                                                                  \
        literal, sizeof(literal) - 1                                                                                   \
    }

enum {
    START_MS = 5000,
    MEGA = 1000000,
};

/* Where each record is in `sound`. */
enum {
    BEGIN,
    CLASS,
    SAMPLED_ROOT,
    ROOT,
    TABLE,
    SAMPLED_FIELD,
    SHARER,
    KEEPER,
    DIRECT,
    HEAVY,
    ROW,
    LOADERS,
    UNREACHED,
    PLACE,
    FURTHER,
    END,
};

static const uint64_t first_two[] = {1, 2}, last_two[] = {3, 4};

static const struct wire_record sound[] = {
    {WIRE_CENSUS_BEGIN, .census_begin = {.cause = WIRE_CENSUS_HEAP_FULL, .time_ms = 70, .below = 5, .heap_used = 9}},
    {WIRE_CENSUS_CLASS, .census_class = {TEXT("byte[]"), 900, 9 * MEGA}},
    {WIRE_CENSUS_NODE, .census_node = {0, WIRE_LINK_STATIC, TEXT("a.Sampled.ONLY"), .objects = 1, .bytes = 100}},
    {WIRE_CENSUS_NODE, .census_node = {0, WIRE_LINK_STATIC, TEXT("a.Shop.ALL"), .objects = 900, .bytes = 9 * MEGA}},
    {WIRE_CENSUS_NODE, .census_node = {2, WIRE_LINK_FIELD, TEXT("a.Map.table"), .objects = 899, .bytes = 8 * MEGA}},
    {WIRE_CENSUS_NODE, .census_node = {3, WIRE_LINK_FIELD, TEXT("a.Item.note"), .objects = 1, .bytes = 100}},
    {WIRE_CENSUS_NODE, .census_node = {0, WIRE_LINK_LOCAL, TEXT("a.Main.run"), TEXT("worker-17")}},
    {WIRE_CENSUS_NODE, .census_node = {0, WIRE_LINK_THREAD, TEXT("worker-18"), .bytes = 16}},
    {WIRE_CENSUS_NODE, .census_node = {0, WIRE_LINK_JNI_GLOBAL, .bytes = 64, .direct_bytes = 4096}},
    {WIRE_CENSUS_NODE, .census_node = {3, WIRE_LINK_FIELD, TEXT("a.Item.\x1b[2J"), .bytes = MEGA}},
    {WIRE_CENSUS_ROW,
     .census_row = {2, 3, 900, 9 * MEGA, .class_count = 1, .sharer_count = 1, .classes = {{1}}, .sharers = {{5}}}},
    {WIRE_CENSUS_LOADERS, .census_loaders = {1, 6, 20, 400}},
    {WIRE_CENSUS_PLACE, .census_place = {0, false, 2, last_two}},
    {WIRE_CENSUS_PLACE, .census_place = {4, false, 2, first_two}},
    {WIRE_CENSUS_PLACE, .census_place = {1, true, 1, first_two}},
    {WIRE_CENSUS_END, .census_end = {.objects = 1000, .bytes = 10 * MEGA, .direct_bytes = 4096}},
};

static struct store *store;
static struct census_intake intake;

/* Has four samples of 200 bytes, of which the last is young. */
static void open_store(void)
{
    store = store_new((struct store_limits){.garbage = 4, .samples = 32, .growth = 1 << 20}, 1);
    store->profile->facts.start_ms = START_MS;
    store->profile->facts.collections = 1;
    store->profile->facts.examined_below = 4;
    uint32_t origin = profile_add_origin(store->profile, SYMTAB_EMPTY_STACK, SYMTAB_EMPTY_STRING);
    for (uint64_t number = 1; number <= 4; number++)
        store_add(store, &(struct heap_sample){number, 100, .origin = origin, .weight = 2, .live_weight = 2});
}

static void close_store(void)
{
    census_intake_clear(&intake);
    store_free(store);
}

/* Returns the first refusal, or NULL. */
static const char *take(const struct wire_record *records, size_t count)
{
    const char *refusal = NULL;
    for (size_t i = 0; i < count && !refusal; i++)
        refusal = census_intake_take(&intake, store, &records[i]);
    return refusal;
}

static const struct census *keep(enum wire_census_cause cause, uint64_t time_ms)
{
    struct wire_record begin = sound[BEGIN];
    begin.census_begin.cause = cause;
    begin.census_begin.time_ms = time_ms;
    ck_assert_ptr_null(take(&begin, 1));
    ck_assert_ptr_null(take(sound + 1, COUNT(sound) - 1));
    ck_assert_int_eq(census_intake_keep(&intake, store, NULL), START_MS + time_ms);
    return census_latest(&store->profile->censuses);
}

static const char *text_of(const struct census *census, uint64_t node)
{
    return census_text(census, census->nodes[node].text);
}

START_TEST(a_stored_census_has_the_nodes_that_weigh_or_are_named_and_no_whole_thread_name)
{
    const struct census *census = keep(WIRE_CENSUS_HEAP_FULL, 70);
    ck_assert(census->cause == WIRE_CENSUS_HEAP_FULL && census->heap_used == 9 && census->nodes[0].bytes == 10 * MEGA);
    ck_assert_uint_eq(census->node_count, 1 + 6);
    const struct wire_census_row *row = &census->rows[0];
    ck_assert_str_eq(text_of(census, row->holder), "a.Shop.ALL");
    ck_assert_str_eq(text_of(census, row->end), "a.Map.table");
    ck_assert_str_eq(census_text(census, census->nodes[row->sharers[0].node].thread), "worker-*");
    ck_assert_str_eq(text_of(census, census->loaders[0].node), "worker-*");
    ck_assert_uint_eq(census->nodes[5].direct_bytes, 4096);
    ck_assert_str_eq(text_of(census, 6), "a.Item.?[2J");
    ck_assert_uint_eq(census->nodes[6].parent, row->end);
    ck_assert(!intern_find(&census->texts, "a.Item.note", strlen("a.Item.note"), &(uint32_t){0}));
}
END_TEST

START_TEST(only_samples_that_have_survived_a_collection_count_as_unreached)
{
    const struct census *census = keep(WIRE_CENSUS_ASKED, 70);
    ck_assert(census->unreached.samples == 1 && census->unreached.bytes == 200);
}
END_TEST

START_TEST(a_census_is_measured_on_its_way_and_in_the_store_and_outlasts_a_reset)
{
    size_t before = store_measure(store);
    ck_assert_ptr_null(take(sound, END));
    ck_assert_uint_ge(census_intake_measure(&intake), 8 * sizeof(struct census_node) + 5 * sizeof(struct place));
    keep(WIRE_CENSUS_ASKED, 70);
    ck_assert_uint_eq(census_intake_measure(&intake), 0);
    store_reset(store);
    ck_assert_uint_eq(store->profile->censuses.count, 1);
    ck_assert_uint_ge(store_measure(store), before + 6 * sizeof(struct census_node) + sizeof(struct wire_census_row));
}
END_TEST

START_TEST(a_burst_of_censuses_spares_those_that_explain_a_failure)
{
    keep(WIRE_CENSUS_HEAP_FULL, 10);
    keep(WIRE_CENSUS_HEAP_FULL, 20);
    keep(WIRE_CENSUS_ASKED, 30);
    keep(WIRE_CENSUS_ASKED, 40);
    store->profile->facts.out_of_memory_ms = _i ? START_MS + 45 : 0;
    for (uint64_t time_ms = 50; time_ms <= 100; time_ms += 10)
        keep(WIRE_CENSUS_ASKED, time_ms);
    const int64_t expected[] = {20, _i ? 40 : 80, 90, 100};
    ck_assert_uint_eq(store->profile->censuses.count, COUNT(expected));
    for (size_t i = 0; i < COUNT(expected); i++)
        ck_assert_int_eq(store->profile->censuses.items[i]->time_ms, START_MS + expected[i]);
}
END_TEST

START_TEST(censuses_that_confirm_growth_push_out_one_that_was_asked_for_and_then_each_other)
{
    for (uint64_t time_ms = 10; time_ms <= 100; time_ms += 10)
        keep(time_ms <= 40 ? WIRE_CENSUS_ASKED : WIRE_CENSUS_CONFIRM, time_ms);
    const int64_t expected[] = {20, 30, 40, 100};
    for (size_t i = 0; i < COUNT(expected); i++)
        ck_assert_int_eq(store->profile->censuses.items[i]->time_ms, START_MS + expected[i]);
}
END_TEST

enum {
    WAYS = 20
};

/* Returns the words that the refusal should have. */
static const char *spoil(struct wire_record *records, int way)
{
    struct wire_census_row *row = &records[ROW].census_row;
    switch (way) {
    case 0:
        records[BEGIN] = records[CLASS];
        return "out of place";
    case 1:
        records[HEAVY] = records[CLASS];
        return "out of place";
    case 2:
        records[FURTHER] = records[ROW];
        return "out of place";
    case 3:
        records[TABLE].census_node.parent = 3;
        return "unknown parent";
    case 4:
        records[TABLE].census_node.parent = (UINT64_C(1) << 32) + 2;
        return "unknown parent";
    case 5:
        records[TABLE].census_node.class_id = 2;
        return "unknown parent or class";
    case 6:
        records[TABLE].census_node.kind = WIRE_LINK_LOOP;
        return "a kind that no node has";
    case 7:
        row->sharers[0].node = 9;
        return "unknown node or class";
    case 8:
        row->classes[0].class_id = 2;
        return "unknown node or class";
    case 9:
        row->holder = 1;
        return "under its holder";
    case 10:
        records[LOADERS].census_loaders.node = 0;
        return "class loaders";
    case 11:
        records[PLACE].census_place.node = 9;
        return "unknown node";
    case 12:
        records[BEGIN].census_begin.below = 4;
        return "did not look for";
    case 13:
        records[FURTHER].census_place.further = false;
        return "at two nodes";
    case 14:
        records[PLACE].census_place.further = true;
        return "or at none";
    case 15:
        records[HEAVY].census_node.bytes = 8 * MEGA;
        return "more than the node above";
    case 16:
        records[CLASS].census_class.objects = 1001;
        return "the classes of a census hold more";
    case 17:
        row->bytes++;
        return "more than their holders";
    case 18:
        row->retained_bytes = 10 * MEGA + 1;
        return "retains more";
    default:
        records[END].census_end.soft_bytes = 10 * MEGA + 1;
        return "soft references hold more";
    }
}

START_TEST(a_wrong_order_id_or_sum_is_refused_with_its_reason)
{
    struct wire_record records[COUNT(sound)];
    memcpy(records, sound, sizeof sound);
    const char *words = spoil(records, _i), *refusal = take(records, COUNT(records));
    ck_assert_msg(refusal && strstr(refusal, words), "'%s' does not say '%s'", refusal ? refusal : "", words);
}
END_TEST

static const struct {
    size_t record, most;
    const char *words;
} bounds[] = {
    {CLASS, 4096, "too many classes"},
    {SAMPLED_ROOT, 16384, "too many nodes"},
    {ROW, 256, "too many rows"},
    {LOADERS, 256, "too many rows of class loaders"},
    {UNREACHED, (32 + 256 * 1024) / 2, "more samples than"},
};

START_TEST(one_part_too_many_is_refused)
{
    ck_assert_ptr_null(take(sound, bounds[_i].record));
    const char *refusal = NULL;
    size_t taken = 0;
    while (taken <= bounds[_i].most && !(refusal = take(&sound[bounds[_i].record], 1)))
        taken++;
    ck_assert_uint_eq(taken, bounds[_i].most);
    ck_assert_ptr_nonnull(strstr(refusal, bounds[_i].words));
}
END_TEST

START_TEST(a_path_has_at_most_96_nodes)
{
    take(sound, 1);
    struct wire_record node = {WIRE_CENSUS_NODE, .census_node = {.kind = WIRE_LINK_FIELD}};
    for (; node.census_node.parent < 96; node.census_node.parent++)
        ck_assert_ptr_null(take(&node, 1));
    ck_assert_str_eq(take(&node, 1), "a path of a census is too long");
}
END_TEST

START_TEST(long_names_are_refused_at_16_mebibytes)
{
    take(sound, 1);
    const char *refusal = NULL;
    char text[WIRE_TEXT_MAX], loop[WIRE_TEXT_MAX];
    for (int i = 0; !refusal; i++) {
        snprintf(text, sizeof text, "a%01000d", i);
        snprintf(loop, sizeof loop, "b%01000d", i);
        struct wire_census_node node = {.text = wire_text_of(text), .loop = wire_text_of(loop)};
        refusal = take(&(struct wire_record){WIRE_CENSUS_NODE, .census_node = node}, 1);
    }
    ck_assert_ptr_nonnull(strstr(refusal, "names in a census"));
    ck_assert_uint_lt(census_intake_measure(&intake), 17 << 20);
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, open_store, close_store);
    tcase_add_test(tests, a_stored_census_has_the_nodes_that_weigh_or_are_named_and_no_whole_thread_name);
    tcase_add_test(tests, only_samples_that_have_survived_a_collection_count_as_unreached);
    tcase_add_test(tests, a_census_is_measured_on_its_way_and_in_the_store_and_outlasts_a_reset);
    tcase_add_loop_test(tests, a_burst_of_censuses_spares_those_that_explain_a_failure, 0, 2);
    tcase_add_test(tests, censuses_that_confirm_growth_push_out_one_that_was_asked_for_and_then_each_other);
    tcase_add_loop_test(tests, a_wrong_order_id_or_sum_is_refused_with_its_reason, 0, WAYS);
    tcase_add_loop_test(tests, one_part_too_many_is_refused, 0, COUNT(bounds));
    tcase_add_test(tests, a_path_has_at_most_96_nodes);
    tcase_add_test(tests, long_names_are_refused_at_16_mebibytes);
}
