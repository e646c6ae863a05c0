/* The census of random graphs, against a search that simply leaves one field out. */
#include "tests/unit/made_heap.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CLASSES = 7,
    SEEDS = 150,
};

/* What the roots up to that tier reach without the references that are named `cleared`. The caller frees it. */
static bool *reach(enum label_tier last, const char *cleared)
{
    bool *reached = calloc(made.object_count, sizeof *reached);
    size_t *stack = calloc(made.object_count, sizeof *stack), depth = 0;
    for (size_t next = 0; next < made.root_count || depth > 0;) {
        struct heap_edge root = {0};
        struct made_object from = {.edges = &root, .edge_count = 1};
        if (depth > 0) {
            from = made.objects[stack[--depth]];
        } else {
            root = (struct heap_edge){made.roots[next].target, made.roots[next].label};
            next++;
        }
        for (const struct heap_edge *edge = from.edges; edge < from.edges + from.edge_count; edge++) {
            struct label label = labels_get(&made.labels, edge->label);
            size_t to = made_object_at(edge->target);
            if (label.tier <= last && !reached[to] && strcmp(labels_text(&made.labels, label.text), cleared) != 0) {
                reached[to] = true;
                stack[depth++] = to;
            }
        }
    }
    free(stack);
    return reached;
}

static uint64_t bytes_reached(enum label_tier last, const char *cleared, const char *class_name)
{
    bool *reached = reach(last, cleared);
    uint64_t bytes = 0;
    for (size_t i = 0; i < made.object_count; i++) {
        if (reached[i] &&
            (!class_name || strcmp(labels_text(&made.labels, made.objects[i].class_name), class_name) == 0))
            bytes += made.objects[i].size;
    }
    free(reached);
    return bytes;
}

/* Each field of the program's own is there once, so its name says what to clear. */
static uint32_t random_label(uint64_t *seed, unsigned own_percent)
{
    static const char *const jdk[] = {"[]", "java.A.a", "java.B.b", "java.Node.next*"};
    char name[32];
    snprintf(name, sizeof name, "Own.f%zu", made.labels.labels.count);
    unsigned roll = unit_random(seed) % 100;
    if (roll < own_percent)
        return made_field(name);
    if (roll == 99)
        return made_label("java.Soft.referent", WIRE_LINK_SOFT, TIER_SOFT, 0);
    if (roll == 98)
        return made_label("java.Timer.queue", WIRE_LINK_FIELD, TIER_INDIRECT, 0);
    return made_field(jdk[unit_random(seed) % 4]);
}

/* Some trees of all shapes, with references across and within them, and some garbage. */
static void make_graph(uint64_t seed, size_t objects, unsigned own_percent)
{
    char name[32];
    for (size_t i = 0; i < objects; i++) {
        snprintf(name, sizeof name, "C%u", (unsigned)(unit_random(&seed) % CLASSES));
        made_new(name, 16 + 8 * (unit_random(&seed) % (unit_random(&seed) % 50 ? 8 : 4000)));
    }
    for (size_t start = 0, count = 0; start < objects; start += count) {
        count = 1 + unit_random(&seed) % (objects / 4);
        count = count < objects - start ? count : objects - start;
        size_t shape = unit_random(&seed) % 4, root = unit_random(&seed) % 8;
        for (size_t i = 1; i < count; i++) {
            size_t parents[] = {i - 1, unit_random(&seed) % i, i % 3 ? 0 : i - 1, i / 3};
            made_edge(start + parents[shape], random_label(&seed, own_percent), start + i);
        }
        snprintf(name, sizeof name, "%sRoot.r%zu", root == 2 ? "java." : "", start);
        if (root == 1)
            made_root(made_label(name, WIRE_LINK_LOCAL, TIER_LOCAL, LABEL_ROOT), start);
        else if (root > 0)
            made_static(name, start);
    }
    for (size_t across = unit_random(&seed) % 4 * unit_random(&seed) % 40; across > 0; across--)
        made_edge(unit_random(&seed) % objects, random_label(&seed, own_percent), unit_random(&seed) % objects);
    for (size_t i = 0; i < objects; i += 1 + objects / 200)
        made_sample(i, seed % 2);
}

static void check_totals(void)
{
    uint64_t all = bytes_reached(TIERS, "-", NULL), in_classes = 0, in_rows = 0, in_roots = 0;
    ck_assert_int_eq(census.outcome, CENSUS_DONE);
    ck_assert_uint_eq(census.end.bytes, all);
    ck_assert_uint_eq(census.end.soft_bytes, all - bytes_reached(TIER_SOFT - 1, "-", NULL));
    for (size_t id = 1; id <= census.class_count; id++) {
        ck_assert_uint_eq(census.classes[id].bytes, bytes_reached(TIERS, "-", census.classes[id].name.bytes));
        in_classes += census.classes[id].bytes;
    }
    for (size_t i = 0; i < census.row_count; i++) {
        ck_assert(i == 0 || census.rows[i].bytes <= census.rows[i - 1].bytes);
        in_rows += census.rows[i].bytes;
    }
    for (size_t id = 1; id <= census.node_count; id++)
        in_roots += census.nodes[id].parent ? 0 : census.nodes[id].bytes;
    ck_assert_uint_eq(in_classes, all);
    ck_assert_uint_le(in_rows, all);
    ck_assert_uint_ge(in_rows, all / 10 * 9);
    ck_assert_uint_le(in_roots, all);
    ck_assert_uint_ge(in_roots, in_rows);
}

static void check_samples(void)
{
    bool *reached = reach(TIERS, "-");
    for (size_t i = 0; i < made.sample_count; i++) {
        ck_assert_uint_eq(census.places[i].firsts, 1);
        ck_assert_int_eq(census.places[i].node != 0, reached[made_object_at(made.samples[i].object)]);
    }
    free(reached);
}

/* Returns how many rows had a retained size. */
static size_t check_retained(size_t *shared)
{
    size_t known = 0;
    for (const struct wire_census_row *row = census.rows; row < census.rows + census.row_count; row++) {
        if (row->retained_bytes < 0)
            continue;
        const struct wire_census_node *root = &census.nodes[row->holder];
        while (root->parent)
            root = &census.nodes[root->parent];
        enum label_tier last = root->kind == WIRE_LINK_LOCAL ? TIER_LOCAL : TIER_LOCAL - 1;
        const char *field = census.nodes[row->holder].text.bytes;
        uint64_t freed = bytes_reached(last, "-", NULL) - bytes_reached(last, field, NULL);
        ck_assert_msg((uint64_t)row->retained_bytes == freed, "%s retains %lu, not %ld", made_path(row->holder),
                      (unsigned long)freed, (long)row->retained_bytes);
        known++;
        *shared += freed < row->bytes;
    }
    return known;
}

START_TEST(totals_places_and_retained_sizes_are_those_of_a_plain_search)
{
    size_t known = 0, shared = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        make_graph(seed, 20 + seed * seed % 3000, (unsigned)(seed % 4 * 10));
        made_take(false);
        check_totals();
        check_samples();
        known += check_retained(&shared);
        made_clear();
    }
    ck_assert_uint_gt(known, SEEDS * 3);
    ck_assert_uint_gt(shared, SEEDS / 2);
}
END_TEST

START_TEST(more_paths_than_the_tree_has_room_for_change_no_figure)
{
    size_t shared = 0;
    make_graph(1000 + (uint64_t)_i, 150000, 30);
    made_take(false);
    check_totals();
    check_samples();
    ck_assert_uint_gt(check_retained(&shared), 0);
}
END_TEST

START_TEST(a_graph_in_which_all_refer_to_each_other_takes_no_memory_for_each_reference)
{
    enum {
        OBJECTS = 600000,
        REFERENCES = 8
    };
    uint64_t seed = 1;
    uint32_t element = made_field("[]");
    for (size_t i = 0; i < OBJECTS; i++)
        made_new("Object[]", 48);
    for (size_t i = 0; i < OBJECTS * REFERENCES; i++)
        made_edge(i / REFERENCES, element, unit_random(&seed) % OBJECTS);
    made_static("Main.GRAPH", 0);
    made_sample(0, _i);
    made_take(false);
    ck_assert_uint_eq(census.end.bytes, bytes_reached(TIERS, "-", NULL));
    ck_assert_uint_eq(census.end.unread, 0);
    ck_assert_str_eq(made_path(census.rows[0].holder), "Main.GRAPH");
    ck_assert_int_eq(census.rows[0].retained_bytes, census.end.bytes);
    ck_assert_uint_lt(census.end.walk_bytes, OBJECTS * REFERENCES * 2);
}
END_TEST

START_TEST(a_walk_that_is_stopped_at_any_point_gives_no_answer)
{
    make_graph(5, 30000, 0);
    made_take(false);
    size_t chores = made.chores;
    ck_assert_uint_gt(chores, 3);
    for (size_t stop_at = 1; stop_at <= chores; stop_at++) {
        made_clear();
        make_graph(5, 30000, 0);
        made.stop_at = stop_at;
        made_take(false);
        ck_assert_int_eq(census.outcome, CENSUS_STOPPED);
        ck_assert_uint_eq(made.chores, stop_at);
        ck_assert_uint_eq(census.class_count + census.node_count, 0);
    }
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, made_clear);
    tcase_add_test(tests, totals_places_and_retained_sizes_are_those_of_a_plain_search);
    tcase_add_loop_test(tests, more_paths_than_the_tree_has_room_for_change_no_figure, 0, 2);
    tcase_add_loop_test(tests, a_graph_in_which_all_refer_to_each_other_takes_no_memory_for_each_reference, 0, 2);
    tcase_add_test(tests, a_walk_that_is_stopped_at_any_point_gives_no_answer);
}
