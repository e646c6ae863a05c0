/* The rows that a census makes of the shapes that programs have. */
#include "tests/unit/made_heap.h"
#include "tests/unit/unit.h"

#include <stdio.h>

enum {
    ENTRY = 32 + 24 + 1000, /* bytes of a map's node, a Session and its data */
};

static size_t session(void)
{
    size_t session = made_new("Session", 24);
    made_link(session, "Session.data", made_new("byte[]", 1000));
    return session;
}

/* Returns the map, whose table is the next object. */
static size_t map(void)
{
    size_t map = made_new("Map", 48);
    made_link(map, "java.Map.table", made_new("Node[]", 4000));
    return map;
}

static size_t put(size_t map, size_t value)
{
    size_t node = made_new("Node", 32);
    made_link(map + 1, "[]", node);
    made_link(node, "java.Node.value", value);
    return node;
}

static size_t sessions(size_t count)
{
    size_t made_map = map();
    while (count-- > 0)
        put(made_map, session());
    return made_map;
}

static size_t owner(const char *class_name, const char *field, size_t value)
{
    size_t object = made_new(class_name, 24);
    made_link(object, field, value);
    return object;
}

static const struct wire_census_row *expect_row(size_t index, const char *path)
{
    ck_assert_uint_gt(census.row_count, index);
    ck_assert_str_eq(made_path(census.rows[index].end), path);
    return &census.rows[index];
}

START_TEST(a_row_ends_at_the_collection_and_not_at_the_fields_of_its_entries)
{
    size_t count = (size_t[]){2, 10, 5000}[_i];
    made_static("Main.SERVER", owner("Server", "Server.sessions", sessions(count)));
    made_take(false);
    const struct wire_census_row *row = expect_row(0, "Main.SERVER > Server.sessions > java.Map.table");
    ck_assert_str_eq(made_path(row->holder), "Main.SERVER > Server.sessions");
    ck_assert_uint_eq(row->bytes, 48 + 4000 + count * ENTRY);
    ck_assert_uint_eq(row->objects, 2 + count * 3);
    ck_assert_int_eq(row->retained_bytes, row->bytes);
    ck_assert_uint_eq(row->entries, count);
    ck_assert_uint_eq(row->sharer_count, 0);
    ck_assert_str_eq(census.classes[row->classes[0].class_id].name.bytes, count == 2 ? "Node[]" : "byte[]");
    ck_assert_uint_eq(census.row_count, 1);
}
END_TEST

START_TEST(two_fields_with_one_map_are_both_named_and_clearing_one_frees_nothing)
{
    size_t shared = sessions(1000);
    made_static("Main.A", shared);
    made_static("Main.B", shared);
    made_take(false);
    const struct wire_census_row *row = expect_row(0, "Main.A > java.Map.table");
    ck_assert_int_eq(row->retained_bytes, 0);
    ck_assert_uint_eq(row->sharer_count, 1);
    ck_assert_str_eq(made_path(row->sharers[0].node), "Main.B");
    ck_assert_uint_eq(row->sharers[0].bytes, row->bytes);
}
END_TEST

START_TEST(of_maps_with_the_same_objects_one_gets_all_and_the_others_are_found)
{
    size_t a = map(), b = map(), c = map(), values[3000];
    for (size_t i = 0; i < 3000; i++)
        put(a, values[i] = session());
    for (size_t i = 3000; i-- > 0;)
        put(b, values[i]);
    for (size_t i = 0; i < 600; i++)
        put(c, values[i * 5]);
    made_static("Main.A", a);
    made_static("Main.B", owner("X", "X.b", b));
    made_static("Main.C", owner("Y", "Y.x", owner("X", "X.c", c)));
    const struct made_place *twice = made_sample(values[1501] + 1, true), *thrice = made_sample(values[2500], true);
    made_take(false);
    const struct wire_census_row *row = expect_row(0, "Main.A > java.Map.table");
    ck_assert_uint_ge(row->bytes, 2400 * 1024);
    ck_assert_int_eq(row->retained_bytes, 48 + 4000 + 3000 * 32);
    ck_assert_str_eq(made_path(row->sharers[0].node), "Main.B > X.b");
    ck_assert_str_eq(made_path(twice->node), "Main.A > java.Map.table > [] > java.Node.value > Session.data");
    ck_assert_uint_eq(twice->further_count, 1);
    ck_assert_str_eq(made_path(twice->further[0]),
                     "Main.B > X.b > java.Map.table > [] > java.Node.value > Session.data");
    ck_assert_uint_eq(thrice->further_count, 2);
}
END_TEST

START_TEST(a_list_is_not_split_between_its_head_and_its_tail)
{
    size_t list = made_new("List", 32), node = made_new("Node", 24), count = _i ? 200000 : 300;
    made_link(list, "List.head", node);
    for (size_t i = 1; i < count; i++) {
        size_t next = made_new("Node", 24);
        made_link(next, "Node.item", made_new("byte[]", 1000));
        made_link(next, "Node.previous*", node);
        made_link(node, "Node.next*", next);
        node = next;
    }
    made_link(list, "List.tail", node);
    made_static("Main.LIST", list);
    made_take(false);
    const struct wire_census_row *row = expect_row(0, "Main.LIST > List.head(Node.next)");
    ck_assert_uint_ge(row->bytes, (count - 6) * 1024);
    ck_assert_uint_ge(row->entries, count - 6);
    ck_assert_str_eq(made_path(row->sharers[0].node), "Main.LIST > List.tail(Node.previous)");
}
END_TEST

START_TEST(a_large_map_whose_entries_are_linked_ends_at_its_table)
{
    enum {
        COUNT = 786432,
        GENERATOR = 10, /* its powers, modulo the prime COUNT + 1, give each number once */
    };
    size_t linked = map(), first = made.object_count;
    for (size_t i = 0; i < COUNT; i++)
        made_new("Node", 40);
    for (size_t i = 0, power = 1, last = 0; i < COUNT; i++) {
        size_t node = first + power - 1;
        power = power * GENERATOR % (COUNT + 1);
        if (i % 2 == 0)
            made_link(linked + 1, "[]", node);
        else
            made_link(last, "java.Node.next*", node);
        last = node;
        if (i > 0) {
            made_link(first + i, "java.Node.before*", first + i - 1);
            made_link(first + i - 1, "java.Node.after*", first + i);
        }
    }
    made_static("Main.LRU", linked);
    made_take(false);
    const struct wire_census_row *row = expect_row(0, "Main.LRU > java.Map.table");
    ck_assert_uint_eq(row->entries, COUNT);
    ck_assert_int_eq(row->retained_bytes, made.bytes);
}
END_TEST

START_TEST(a_large_map_whose_values_list_each_other_is_their_holder)
{
    enum {
        COUNT = 100000
    };
    size_t users = map(), first = made.object_count;
    for (size_t i = 0; i < COUNT; i++)
        made_new("User", 24);
    uint64_t random = 1;
    for (size_t i = 0; i < COUNT; i++) {
        size_t friends = made_new("User[]", 56);
        made_link(first + i, "User.friends", friends);
        for (size_t j = 0; j < 10; j++) {
            random = random * 48271 % INT32_MAX;
            made_link(friends, "[]", first + random % COUNT);
        }
        put(users, first + i);
    }
    made_static("Main.USERS", users);
    made_take(false);
    const struct wire_census_row *row = expect_row(0, "Main.USERS > java.Map.table");
    ck_assert_uint_eq(row->bytes, made.bytes);
    ck_assert_int_eq(row->retained_bytes, made.bytes);
}
END_TEST

START_TEST(a_skip_list_counts_its_entries_and_not_its_index)
{
    size_t index = made_new("Index", 24), node = made_new("Node", 24);
    made_static("Main.SKIP", owner("Skip", "java.Skip.head", index));
    made_link(index, "java.Index.node", node);
    for (size_t i = 1; i < 1000; i++) {
        size_t next = made_new("Node", 24);
        made_link(node, "java.Node.next*", next);
        node = next;
        if (i % 2 == 0) {
            size_t right = owner("Index", "java.Index.node", node);
            made_link(index, "java.Index.right*", right);
            index = right;
        }
    }
    made_take(false);
    ck_assert_uint_eq(expect_row(0, "Main.SKIP > java.Skip.head(java.Index.right)")->entries, 1000);
}
END_TEST

static uint64_t walk_bytes_of_cache(enum wire_link_kind kind, enum label_tier tier, size_t count)
{
    made_clear();
    size_t cache = map();
    uint32_t label = made_label("java.Reference.referent", kind, tier, 0);
    for (size_t i = 0; i < count; i++) {
        size_t reference = made_new("Reference", 40);
        made_link(cache + 1, "[]", reference);
        made_edge(reference, label, made_new("Value", 24));
    }
    made_static("Main.CACHE", cache);
    made_take(true);
    ck_assert_uint_eq(census.end.bytes, made.bytes);
    return census.end.walk_bytes;
}

START_TEST(soft_references_that_wait_take_little_memory)
{
    uint64_t strong = walk_bytes_of_cache(WIRE_LINK_FIELD, TIER_OWN_STATIC, 300000);
    uint64_t soft = walk_bytes_of_cache(WIRE_LINK_SOFT, TIER_SOFT, 300000);
    /* The frontier's room for a batch of them is the same in any heap. */
    ck_assert_uint_le(soft, strong + (1 << 20) + made.bytes / 20);
}
END_TEST

START_TEST(a_chain_through_two_classes_has_a_short_path)
{
    size_t future = made_new("Future", 24);
    made_static("Main.CHAIN", future);
    for (size_t i = 0; i < 100000; i++) {
        size_t completion = made_new("Completion", 32);
        made_link(future, "java.Future.stack", completion);
        made_link(completion, "java.Completion.dep", future = made_new("Future", 24));
    }
    made_take(false);
    ck_assert_uint_le(census.node_count, 5);
    ck_assert_str_eq(made_path(census.rows[0].holder), "Main.CHAIN");
    ck_assert_int_eq(census.rows[0].retained_bytes, made.bytes);
}
END_TEST

START_TEST(one_heavy_queue_among_a_thousand_is_told_from_a_thousand_equal_ones)
{
    size_t queues = map();
    for (size_t i = 0; i < 1000; i++)
        put(queues, owner("Queue", "Queue.messages", sessions(_i ? (i == 700 ? 100000 : 1) : 100)));
    made_static("Main.QUEUES", queues);
    made_take(false);
    if (_i == 0) {
        ck_assert_uint_eq(expect_row(0, "Main.QUEUES > java.Map.table")->entries, 1000);
        return;
    }
    const struct wire_census_row *row =
        expect_row(0, "Main.QUEUES > java.Map.table > [] > java.Node.value > Queue.messages > java.Map.table");
    ck_assert_uint_eq(census.nodes[row->holder].instances, 1000);
    ck_assert_uint_eq(census.nodes[row->holder].largest_bytes, 48 + 4000 + 100000 * ENTRY);
    ck_assert_int_eq(row->retained_bytes, row->bytes);
}
END_TEST

START_TEST(a_timer_a_thread_and_a_running_method_do_not_take_the_path_from_a_static_field)
{
    size_t messages = sessions(1000), queue = owner("Queue", "Queue.messages", messages);
    size_t timer = made_new("Timer", 24), thread = owner("Thread", "java.Thread.target", queue);
    made_edge(timer, made_label("java.Timer.queue", WIRE_LINK_FIELD, TIER_INDIRECT, 0), queue);
    made_root(made_label("put", WIRE_LINK_LOCAL, TIER_LOCAL, LABEL_ROOT), messages);
    made_root(made_label("worker", WIRE_LINK_THREAD, TIER_THREAD, LABEL_ROOT), thread);
    made_static("java.Jmx.SERVER", queue);
    made_static("Main.TIMER", timer);
    made_static("Main.WORKER", thread);
    made_static("Main.BROKER", owner("Broker", "Broker.region", owner("Region", "Region.queue", queue)));
    made_take(false);
    const struct wire_census_row *row =
        expect_row(0, "Main.BROKER > Broker.region > Region.queue > Queue.messages > java.Map.table");
    ck_assert_int_eq(row->retained_bytes, 48 + 4000 + 1000 * ENTRY);
    ck_assert_uint_eq(row->sharer_count, 0);
}
END_TEST

START_TEST(the_same_field_on_two_paths_is_two_holders)
{
    made_static("Main.A", owner("Cache", "Cache.data", sessions(2000)));
    made_static("Main.B", owner("Cache", "Cache.data", sessions(1000)));
    made_take(false);
    ck_assert_int_eq(expect_row(0, "Main.A > Cache.data > java.Map.table")->retained_bytes, 4048 + 2000 * ENTRY);
    ck_assert_int_eq(expect_row(1, "Main.B > Cache.data > java.Map.table")->retained_bytes, 4048 + 1000 * ENTRY);
}
END_TEST

START_TEST(what_only_soft_references_hold_has_rows_of_its_own)
{
    size_t cache = map(), strong = map();
    for (size_t i = 0; i < 1000; i++) {
        size_t reference = made_new("Soft", 40), value = session();
        made_edge(reference, made_label("java.Soft.referent", WIRE_LINK_SOFT, TIER_SOFT, 0), value);
        put(cache, reference);
        if (i < 100)
            put(strong, value);
    }
    made_static("Main.CACHE", cache);
    made_static("java.Other.STRONG", strong);
    made_take(false);
    ck_assert_uint_eq(census.end.soft_bytes, 900 * 1024);
    ck_assert(expect_row(0, "Main.CACHE > java.Map.table > [] > java.Node.value > java.Soft.referent")->soft);
    ck_assert_uint_eq(census.rows[0].bytes, 900 * 1024);
    ck_assert_int_eq(expect_row(1, "java.Other.STRONG > java.Map.table")->retained_bytes, 4048 + 100 * ENTRY);
    ck_assert_uint_eq(expect_row(2, "Main.CACHE > java.Map.table")->bytes, 4048 + 1000 * 72);
}
END_TEST

START_TEST(each_byte_of_direct_memory_counts_once)
{
    size_t pool = map();
    for (uint64_t i = 0; i < 100; i++) {
        size_t buffer = made_new("Buffer", 64);
        made.objects[buffer].direct_address = 0x10000000 + i / 2 * 1000000 + i % 2 * 500;
        made.objects[buffer].direct_size = i % 2 ? 1000 : 1000000;
        put(pool, buffer);
    }
    made_static("Main.POOL", pool);
    made_static("Main.OTHER", sessions(100));
    made_take(false);
    ck_assert_uint_eq(expect_row(1, "Main.POOL > java.Map.table")->direct_bytes, 50 * 1000000);
    ck_assert_uint_eq(census.end.direct_bytes, 50 * 1000000);
}
END_TEST

START_TEST(loaders_are_counted_by_what_keeps_them)
{
    for (size_t i = 0; i < 21; i++) {
        size_t loader = made_new("WebLoader", 100);
        made.objects[loader].defined = 1 + 30;
        made_static(i == 0 ? "Main.CURRENT" : "Main.OLD", loader);
    }
    made_take(true);
    ck_assert_uint_eq(census.loaders_count, 2);
    ck_assert_str_eq(census.classes[census.loaders[0].class_id].name.bytes, "WebLoader");
    ck_assert_str_eq(made_path(census.loaders[0].node), "Main.OLD");
    ck_assert_uint_eq(census.loaders[0].count, 20);
    ck_assert_uint_eq(census.loaders[0].classes, 600);
}
END_TEST

START_TEST(loaders_on_more_paths_than_a_census_has_room_for_are_all_counted)
{
    size_t lists = _i ? 300 : 1, each = _i ? 10 : 3000, engine = made_new("Engine", 24);
    for (size_t i = 0; i < lists; i++) {
        char name[32];
        size_t scripts = made_new("Script[]", 4000);
        snprintf(name, sizeof name, "Engine.f%zu", i);
        made_link(engine, name, scripts);
        for (size_t j = 0; j < each; j++) {
            size_t loader = made_new("ScriptLoader", 100);
            made.objects[loader].defined = 1 + 2;
            snprintf(name, sizeof name, "Script%zu.loader", j);
            made_link(scripts, "[]", owner("Script", name, loader));
        }
    }
    size_t other = made_new("WebLoader", 100);
    made.objects[other].defined = 1 + 1;
    made_link(engine, "Engine.parent", owner("Parent", "Parent.loader", other));
    made_static("Main.ENGINE", engine);
    made_take(true);
    ck_assert_uint_eq(census.loaders_count, 2);
    ck_assert_str_eq(made_path(census.loaders[0].node), _i ? "Main.ENGINE" : "Main.ENGINE > Engine.f0 > []");
    ck_assert_uint_eq(census.loaders[0].count, 3000);
    ck_assert_uint_eq(census.loaders[0].classes, 6000);
    ck_assert_str_eq(made_path(census.loaders[1].node), "Main.ENGINE > Engine.parent > Parent.loader");
}
END_TEST

START_TEST(a_holder_that_is_found_after_many_light_paths_keeps_its_name)
{
    size_t clutter = made_new("Clutter", 16);
    for (size_t i = 0; i < 90000; i++) {
        char name[32];
        snprintf(name, sizeof name, "Clutter.f%zu", i);
        made_link(clutter, name, made_new(name, 16));
    }
    made_link(clutter, "Clutter.last", owner("Server", "Server.sessions", sessions(20000)));
    made_static("Main.CLUTTER", clutter);
    made_take(false);
    const struct wire_census_row *row = expect_row(0, "Main.CLUTTER > Clutter.last > Server.sessions > java.Map.table");
    ck_assert_int_eq(row->retained_bytes, 4048 + 20000 * ENTRY);
    ck_assert_uint_eq(row->bytes, row->retained_bytes);
    ck_assert(expect_row(1, "Main.CLUTTER")->rest);
    ck_assert_uint_eq(census.rows[1].bytes, 16 + 90000 * 16 + 24);
}
END_TEST

START_TEST(a_reference_to_no_object_is_counted_and_passed_by)
{
    size_t object = made_new("Broken", 16);
    made_link(object, "Broken.outside", 1000000);
    made_link(object, "Broken.inside", 1);
    made_static("Main.BROKEN", object);
    made_take(false);
    ck_assert_uint_eq(census.end.unread, 2);
    ck_assert_uint_eq(census.end.bytes, 16);
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, made_clear);
    tcase_add_loop_test(tests, a_row_ends_at_the_collection_and_not_at_the_fields_of_its_entries, 0, 3);
    tcase_add_test(tests, two_fields_with_one_map_are_both_named_and_clearing_one_frees_nothing);
    tcase_add_test(tests, of_maps_with_the_same_objects_one_gets_all_and_the_others_are_found);
    tcase_add_loop_test(tests, a_list_is_not_split_between_its_head_and_its_tail, 0, 2);
    tcase_add_test(tests, a_large_map_whose_entries_are_linked_ends_at_its_table);
    tcase_add_test(tests, a_large_map_whose_values_list_each_other_is_their_holder);
    tcase_add_test(tests, a_skip_list_counts_its_entries_and_not_its_index);
    tcase_add_test(tests, soft_references_that_wait_take_little_memory);
    tcase_add_test(tests, a_chain_through_two_classes_has_a_short_path);
    tcase_add_loop_test(tests, one_heavy_queue_among_a_thousand_is_told_from_a_thousand_equal_ones, 0, 2);
    tcase_add_test(tests, a_timer_a_thread_and_a_running_method_do_not_take_the_path_from_a_static_field);
    tcase_add_test(tests, the_same_field_on_two_paths_is_two_holders);
    tcase_add_test(tests, what_only_soft_references_hold_has_rows_of_its_own);
    tcase_add_test(tests, each_byte_of_direct_memory_counts_once);
    tcase_add_test(tests, loaders_are_counted_by_what_keeps_them);
    tcase_add_loop_test(tests, loaders_on_more_paths_than_a_census_has_room_for_are_all_counted, 0, 2);
    tcase_add_test(tests, a_holder_that_is_found_after_many_light_paths_keeps_its_name);
    tcase_add_test(tests, a_reference_to_no_object_is_counted_and_passed_by);
}
