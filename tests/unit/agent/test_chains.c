#include "agent/holders/chains.h"
#include "tests/unit/unit.h"

#include <string.h>

/* A step is a letter. Capitals are roots or the program's fields, '*' and '+' stay in a class, and '~' is soft. */
enum {
    LOCAL = '$',
    NODES = 200000,
    TEXT_SIZE = 1024,
};

static struct graph graph;
static struct chains chains;

static void set_up(void)
{
    ck_assert(graph_open(&graph, NODES));
}

static void tear_down(void)
{
    chains_free(&chains);
    graph_close(&graph);
}

static void join(uint32_t from, char step, uint32_t to)
{
    graph_add_edge(&graph, to,
                   (struct graph_edge){.from = from,
                                       .index = step,
                                       .tier = step == '~'     ? GRAPH_SOFT
                                               : step == LOCAL ? GRAPH_LOCAL
                                                               : GRAPH_STRONG,
                                       .own = from == 0 || (step >= 'A' && step <= 'Z'),
                                       .loops = step == '*' || step == '+',
                                       .step = (uint16_t)step});
}

/* Adds a node for each step, and returns the last. */
static uint32_t grow(uint32_t from, const char *steps)
{
    for (; *steps; steps++) {
        uint32_t to = graph_add_node(&graph, 0);
        graph.nodes[to].flags |= GRAPH_SEARCHED;
        join(from, *steps, to);
        from = to;
    }
    return from;
}

static char *spell(char *end, uint16_t id)
{
    const struct chain *path[CHAINS_DEPTH_MAX];
    size_t depth = 0;
    for (; id; id = chains.items[id].parent)
        path[depth++] = &chains.items[id];
    while (depth-- > 0) {
        *end++ = (char)(path[depth]->step == CHAINS_UNKNOWN_STEP ? '?' : path[depth]->step);
        const uint16_t *loops = path[depth]->loops;
        end = stpcpy(end, *loops ? "(" : "");
        for (size_t i = 0; i < CHAINS_LOOPS && loops[i]; i++)
            *end++ = (char)loops[i];
        end = stpcpy(end, *loops ? ")" : "");
    }
    return end;
}

/* A node's chains, with spaces between them and their loops in brackets. */
static const char *chains_of(uint32_t node)
{
    static char text[TEXT_SIZE];
    graph.nodes[node].flags |= GRAPH_WANTED;
    chains_free(&chains);
    ck_assert(graph_spread_wanted(&graph) && chains_find(&chains, &graph));
    char *end = text;
    for (size_t i = 0; i < CHAINS_PER_NODE && chains.of_node[node][i]; i++)
        end = spell(stpcpy(end, i > 0 ? " " : ""), chains.of_node[node][i]);
    *end = '\0';
    return text;
}

START_TEST(a_long_list_folds_and_its_items_share_one_chain)
{
    uint32_t list = grow(0, "S"), node = grow(list, "f"), near = grow(node, "i");
    for (int i = 0; i < 100000; i++) {
        uint32_t next = grow(node, "*");
        join(next, '+', node);
        node = next;
    }
    join(list, 'l', node);
    uint32_t far = grow(node, "i");
    graph.nodes[near].flags |= GRAPH_WANTED;
    ck_assert_uint_eq(strlen(chains_of(far)), strlen("Sf(*)i"));
    ck_assert_uint_eq(chains.of_node[near][0], chains.of_node[far][0]);
    ck_assert_uint_eq(chains.of_node[far][1], 0);
}
END_TEST

START_TEST(a_cycle_of_the_programs_fields_folds_and_a_map_of_maps_does_not)
{
    ck_assert_str_eq(chains_of(grow(0, "SABABABAB")), "SA(BA)B");
    ck_assert_str_eq(chains_of(grow(0, "Ttevtev")), "Ttevtev");
}
END_TEST

START_TEST(two_holders_give_two_chains_and_two_ways_through_a_container_one)
{
    uint32_t shop = grow(0, "S"), map = grow(shop, "M"), entry = grow(map, "te"), item = grow(entry, "v");
    join(map, 'h', entry);
    ck_assert_str_eq(chains_of(item), "SMhv");
    join(grow(shop, "Ld"), 'e', item);
    ck_assert_uint_eq(strlen(chains_of(item)), strlen("SMhv SLde"));
    ck_assert_ptr_nonnull(strstr(chains_of(item), "SLde"));
}
END_TEST

START_TEST(a_pointer_back_to_the_owner_is_no_second_holder)
{
    uint32_t shop = grow(0, "S"), list = grow(shop, "Ld");
    join(grow(list, "e"), 'O', shop);
    ck_assert_str_eq(chains_of(grow(list, "eB")), "SLdeB");
}
END_TEST

START_TEST(a_variable_or_a_soft_reference_shows_only_where_nothing_else_holds)
{
    uint32_t item = grow(0, "C~");
    ck_assert_str_eq(chains_of(item), "C~");
    join(grow(0, "T$ab"), 'c', item);
    ck_assert_str_eq(chains_of(item), "T$abc");
    ck_assert(!graph.nodes[item].held);
    join(grow(0, "Sabcdef"), 'g', item);
    ck_assert_str_eq(chains_of(item), "Sabcdefg");
    ck_assert(graph.nodes[item].held);
}
END_TEST

START_TEST(a_chain_without_its_root_is_as_long_as_is_known)
{
    uint32_t top = graph_add_node(&graph, 0), middle = grow(top, "a");
    graph.nodes[middle].flags = 0;
    ck_assert_str_eq(chains_of(grow(middle, "B")), "?aB");
}
END_TEST

START_TEST(a_popular_object_keeps_a_few_referrers_of_each_sort)
{
    uint32_t singleton = graph_add_node(&graph, 0);
    for (uint32_t i = 0; i < 1000; i++) {
        struct graph_edge edge = {.from = graph_add_node(&graph, 1 + i % 2)};
        if (graph_admits(&graph, singleton, edge, 1 + i % 2))
            graph_add_edge(&graph, singleton, edge);
    }
    ck_assert_uint_eq(graph.nodes[singleton].edge_count, 8);
}
END_TEST

START_TEST(in_any_graph_just_what_a_root_leads_to_is_held)
{
    static const char steps[] = "ABCDabcd*+";
    uint64_t seed = (uint64_t)_i + 1;
    uint32_t reachable = 500, count = 600;
    for (uint32_t id = 1; id <= count; id++) {
        uint32_t from = id > reachable ? graph_add_node(&graph, 0) : 0;
        if (!from)
            grow(id == 1 ? 0 : id - 1 - (uint32_t)(unit_random(&seed) % (id < 4 ? id - 1 : 3)),
                 (const char[]){steps[unit_random(&seed) % (id == 1 ? 4 : strlen(steps))], 0});
        graph.nodes[id].flags |= GRAPH_WANTED;
    }
    for (int i = 0; i < 2000; i++) {
        uint32_t from = 1 + (uint32_t)(unit_random(&seed) % count);
        uint32_t to = 1 + (uint32_t)(unit_random(&seed) % (from > reachable ? count : reachable));
        join(from, steps[unit_random(&seed) % strlen(steps)], to);
    }
    ck_assert(chains_find(&chains, &graph));
    for (uint32_t id = 1; id <= count; id++)
        ck_assert_int_eq(graph.nodes[id].held, id <= reachable);
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_long_list_folds_and_its_items_share_one_chain);
    tcase_add_test(tests, a_cycle_of_the_programs_fields_folds_and_a_map_of_maps_does_not);
    tcase_add_test(tests, two_holders_give_two_chains_and_two_ways_through_a_container_one);
    tcase_add_test(tests, a_pointer_back_to_the_owner_is_no_second_holder);
    tcase_add_test(tests, a_variable_or_a_soft_reference_shows_only_where_nothing_else_holds);
    tcase_add_test(tests, a_chain_without_its_root_is_as_long_as_is_known);
    tcase_add_test(tests, a_popular_object_keeps_a_few_referrers_of_each_sort);
    tcase_add_loop_test(tests, in_any_graph_just_what_a_root_leads_to_is_held, 0, 10);
}
