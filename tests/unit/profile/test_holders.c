/* A search for holders: which samples it is about, and what it makes of their places in a census. */
#include "profile/holders/holders_chains.h"
#include "profile/holders/holders_draw.h"
#include "profile/holders/holders_path.h"
#include "tests/unit/simulated_jvm.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NODE(search, parent, kind, text) add_node(search, parent, WIRE_LINK_##kind, text, "", "")

struct search {
    struct profile *profile;
    struct holders_draw *draw;
    struct census *census;
    struct places places;
    struct holders *holders;
};

/* Adds live samples at App.METHOD, numbered on from the last. */
static void add(struct profile *profile, const char *method, const char *class_name, int count, uint64_t size,
                float weight)
{
    struct symtab_frame place = {.class_name = symtab_add_string(&profile->symtab, "App", 3)};
    place.method = symtab_add_string(&profile->symtab, method, strlen(method));
    uint32_t frame = symtab_add_frame(&profile->symtab, place);
    uint32_t stack = symtab_add_stack(&profile->symtab, (struct symtab_stack){&frame, 1, false});
    uint32_t origin =
        profile_add_origin(profile, stack, symtab_add_string(&profile->symtab, class_name, strlen(class_name)));
    for (int i = 0; i < count; i++) {
        struct heap_sample sample = {profile->samples.count + 1, size, .origin = origin, .weight = weight,
                                     .live_weight = weight};
        profile_count(profile, &sample);
        heap_samples_push(&profile->samples, &sample);
    }
    profile->facts.collections = 1;
    profile->facts.examined_below = (int64_t)profile->samples.count + 1;
}

static struct search begin(struct profile *profile, const char *site, uint64_t seed)
{
    char *error = NULL;
    struct search search = {.profile = profile, .census = census_new()};
    search.draw = holders_draw_new(profile, (struct holders_question){.site = site}, seed, &error);
    ck_assert_msg(search.draw, "%s", error);
    return search;
}

/* Of exact samples of 100 bytes. */
static struct search plain_search(int count)
{
    struct profile *profile = profile_new();
    add(profile, "put", "byte[]", count, 100, 1);
    return begin(profile, NULL, 1);
}

static uint32_t add_node(struct search *search, uint32_t parent, uint32_t kind, const char *text, const char *thread,
                         const char *loop)
{
    struct census_node node = {.parent = parent, .kind = kind};
    node.text = census_add_text(search->census, text, strlen(text));
    node.thread = census_add_text(search->census, thread, strlen(thread));
    node.loop = census_add_text(search->census, loop, strlen(loop));
    if (census_add_node(search->census, node))
        ck_abort_msg("the node %s is refused", text);
    return (uint32_t)search->census->node_count - 1;
}

static uint32_t numbered_root(struct search *search, uint64_t number)
{
    char field[32];
    snprintf(field, sizeof field, "App.F%d", (int)number);
    return NODE(search, 0, STATIC, field);
}

static void place(struct search *search, uint32_t node, uint64_t first, uint64_t last)
{
    for (uint64_t number = first; number <= last; number++)
        places_add(&search->places, (struct place){number, node, false});
}

/* As a census does, for only the samples that were asked: every `step`th of them by number. */
static void place_further(struct search *search, uint32_t node, uint64_t first, uint64_t last, uint64_t step)
{
    for (size_t i = 0; i < search->draw->asked_count; i++) {
        uint64_t number = search->draw->asked[i];
        if (number >= first && number <= last && number % step == 0)
            places_add(&search->places, (struct place){number, node, true});
    }
}

static const struct holders *finish(struct search *search)
{
    ck_assert(places_sort(&search->places));
    search->holders = holders_chains_make(search->draw, search->profile, search->census, &search->places);
    return search->holders;
}

/* Leaves the profile. */
static void release(struct search *search)
{
    holders_free(search->holders);
    free(search->places.items);
    census_free(search->census);
    holders_draw_free(search->draw);
}

static void end(struct search *search)
{
    release(search);
    profile_free(search->profile);
}

static void expect_path(const struct holders *holders, size_t chain, enum holders_style style, const char *expected)
{
    struct string_list path = holders_path(holders, &holders->chains[chain], style);
    char text[512] = "", *end = text;
    for (size_t i = 0; i < path.count; i++)
        end = stpcpy(stpcpy(end, i > 0 ? " > " : ""), path.items[i]);
    ck_assert_str_eq(text, expected);
    string_list_clear(&path);
}

static void expect_refusal(const struct profile *profile, const char *site, const char *words)
{
    char *error = NULL;
    ck_assert_ptr_null(holders_draw_new(profile, (struct holders_question){.site = site}, 1, &error));
    ck_assert_msg(strstr(error, words), "%s", error);
    free(error);
}

START_TEST(a_site_is_named_whole_or_by_a_part_that_no_other_has)
{
    struct profile *profile = profile_new();
    add(profile, "putAll", "byte[]", 9, 100, 1);
    add(profile, "put", "byte[]", 3, 100, 1);
    add(profile, "put", "int[]", 2, 100, 1);
    struct search whole = begin(profile, "App.put", 1), part = begin(profile, "All", 1);
    ck_assert_uint_eq(whole.draw->asked_count, 5);
    ck_assert_uint_eq(part.draw->asked_count, 9);
    expect_refusal(profile, "put", "2 sites; give one of App.putAll, App.put");
    expect_refusal(profile, "get", "prints it: App.putAll, App.put");
    release(&whole);
    end(&part);
}
END_TEST

START_TEST(young_samples_count_only_before_the_first_collection)
{
    struct profile *profile = profile_new();
    add(profile, "put", "byte[]", 4, 100, 1);
    profile->facts.examined_below = 0;
    expect_refusal(profile, NULL, "no live samples");
    profile->facts.collections = 0;
    struct search search = begin(profile, NULL, 1);
    const struct holders *holders = finish(&search);
    ck_assert(holders->young && holders->sites[0].live.bytes == 400 && holders->sites[0].drawn.samples == 4);
    end(&search);
}
END_TEST

START_TEST(a_growing_site_comes_before_a_larger_one)
{
    const struct habit habits[] = {{"cache", .until_s = 5, .rate = 100 * MEGABYTE}, {"leak", .rate = MEGABYTE}, {0}};
    struct store *store = simulate((struct simulation){1, 200, 1, 10, .collect_at_end = true, .habits = habits});
    store_settle(store);
    struct search search = begin(store->profile, NULL, 1);
    const struct holders *holders = finish(&search);
    ck_assert_uint_eq(holders->site_count, 1);
    ck_assert_ptr_nonnull(strstr(holders_text(holders, holders->sites[0].site), "Sim.leak"));
    release(&search);
    store_free(store);
}
END_TEST

START_TEST(every_sample_counts_and_the_sites_share_the_asked_ones)
{
    struct profile *profile = profile_new();
    add(profile, "large", "byte[]", 1, 1 << 30, 1);
    add(profile, "large", "byte[]", 5000, 1000, 500);
    add(profile, "medium", "byte[]", 1000, 100, 50);
    add(profile, "small", "byte[]", 12, 100, 5);
    struct search search = begin(profile, NULL, 7);
    size_t asked[3] = {0};
    for (size_t i = 0; i < search.draw->asked_count; i++)
        asked[(search.draw->asked[i] > 5001) + (search.draw->asked[i] > 6001)]++;
    ck_assert(asked[0] == 506 && asked[1] == 506 && asked[2] == 12 && search.draw->asked[0] == 1);
    place(&search, NODE(&search, 0, STATIC, "App.ALL"), 1, 6013);
    const struct holders *holders = finish(&search);
    const struct estimate *medium = &holders->chains[1].held;
    ck_assert(holders->sites[0].drawn.samples == 5001 && holders->chains[0].held.bytes == (1 << 30) + 2.5e9);
    ck_assert(medium->samples == 1000 && medium->bytes == 5e6 && medium->variance == 1000.0 * 100 * 100 * 50 * 49);
    end(&search);
}
END_TEST

/* Only a tenth of the samples are asked. The list has all that the first map has, and nothing of the second. */
START_TEST(a_second_holder_of_the_same_objects_gets_exactly_their_bytes)
{
    struct search search = plain_search(10000);
    place(&search, NODE(&search, 0, STATIC, "App.FIRST"), 1, 7000);
    place(&search, NODE(&search, 0, STATIC, "App.SECOND"), 7001, 10000);
    place_further(&search, NODE(&search, 0, STATIC, "App.LIST"), 1, 7000, 1);
    const struct holders *holders = finish(&search);
    ck_assert_uint_eq(holders->chain_count, 3);
    expect_path(holders, 1, HOLDERS_FULL, "App.LIST");
    ck_assert(holders->chains[1].held.bytes == 700000 && holders->chains[1].held.variance == 0);
    ck_assert(holders->chains[0].held.bytes == 700000 && holders->chains[2].held.bytes == 300000);
    end(&search);
}
END_TEST

/*
 * The samples are exact, so all noise is the draw's. A further holder has every other one, of two sizes. The first
 * holders are one, or so many that most have no asked sample.
 */
START_TEST(a_further_holder_is_unbiased_and_its_variance_is_that_of_the_draw)
{
    enum {
        RUNS = 400,
        SAMPLES = 6144
    };
    struct profile *profile = profile_new();
    add(profile, "put", "byte[]", 4096, 100, 1);
    add(profile, "put", "byte[]", 2048, 200, 1);
    double truth = 2048 * 100 + 1024 * 200, sum = 0, squares = 0, claimed = 0;
    uint64_t seed = 1, each = _i ? 6 : SAMPLES;
    for (int run = 0; run < RUNS; run++) {
        struct search search = begin(profile, NULL, unit_random(&seed));
        for (uint64_t first = 1; first <= SAMPLES; first += each)
            place(&search, numbered_root(&search, first), first, first + each - 1);
        place_further(&search, NODE(&search, 0, STATIC, "App.EVEN"), 1, SAMPLES, 2);
        struct estimate held = finish(&search)->chains[_i ? 0 : 1].held;
        sum += held.bytes - truth;
        squares += pow(held.bytes - truth, 2);
        claimed += held.variance;
        release(&search);
    }
    ck_assert_double_lt(fabs(sum), 4.5 * sqrt(claimed));
    ck_assert_double_eq_tol(squares / claimed, 1, 0.33);
    profile_free(profile);
}
END_TEST

START_TEST(the_shares_are_of_the_samples_that_were_tracked_at_the_pause)
{
    struct search search = plain_search(10);
    place(&search, NODE(&search, 0, STATIC, "App.ALL"), 1, 3);
    place(&search, NODE(&search, 0, STATIC, "App.DYING"), 7, 8);
    place(&search, 0, 4, 5);
    search.profile->samples.count = 6; /* 7 and 8 died after the pause, and 9 and 10 before it */
    const struct holders *holders = finish(&search);
    ck_assert(holders->sites[0].live.bytes == 800 && holders->sites[0].unreachable.bytes == 200);
    ck_assert_uint_eq(holders->chain_count, 3);
    ck_assert(holders->chains[0].held.bytes == 300 && holders->chains[1].held.bytes == 200);
    expect_path(holders, 1, HOLDERS_FULL, "App.DYING");
    expect_path(holders, 2, HOLDERS_FULL, "(unknown)");
    ck_assert(holders->chains[2].held.bytes == 100 && !holders_is_complete(holders, &holders->chains[2]));
    end(&search);
}
END_TEST

START_TEST(paths_that_differ_only_inside_a_collection_are_one_chain_and_count_a_sample_once)
{
    struct search search = plain_search(10);
    uint32_t root = NODE(&search, 0, STATIC, "a.B.LIST");
    uint32_t first = add_node(&search, root, WIRE_LINK_FIELD, "java.util.LinkedList.first", "", "java.util.Node.next");
    uint32_t last = add_node(&search, root, WIRE_LINK_FIELD, "java.util.LinkedList.last", "", "java.util.Node.prev");
    uint32_t near = NODE(&search, NODE(&search, first, FIELD, "java.util.Node.item"), FIELD, "a.Item.data");
    uint32_t far = NODE(&search, NODE(&search, last, FIELD, "java.util.Node.item"), FIELD, "a.Item.data");
    place(&search, near, 1, 3);
    place(&search, far, 4, 10);
    place_further(&search, far, 1, 3, 1);
    const struct holders *holders = finish(&search);
    ck_assert(holders->chain_count == 1 && holders->chains[0].held.bytes == 1000);
    expect_path(holders, 0, HOLDERS_BRIEF, "static a.B.LIST > LinkedList.last > (Node.prev)* > Node.item > Item.data");
    end(&search);
}
END_TEST

START_TEST(keys_values_soft_references_and_other_fields_of_the_jdk_stay_apart)
{
    struct search search = plain_search(15);
    uint32_t root = NODE(&search, 0, STATIC, "a.B.MAP");
    uint32_t entry = NODE(&search, NODE(&search, root, FIELD, "java.util.HashMap.table"), ELEMENT, "");
    uint32_t value = NODE(&search, entry, FIELD, "java.util.HashMap$Node.value");
    place(&search, value, 1, 5);
    place(&search, NODE(&search, entry, FIELD, "java.util.HashMap$Node.key"), 6, 9);
    place(&search, NODE(&search, value, SOFT, "java.lang.ref.Reference.referent"), 10, 12);
    place(&search, NODE(&search, value, FIELD, "java.lang.String.value"), 13, 14);
    place(&search, NODE(&search, value, FIELD, "java.util.zip.Inflater.input"), 15, 15);
    const struct holders *holders = finish(&search);
    ck_assert_uint_eq(holders->chain_count, 5);
    expect_path(holders, 1, HOLDERS_BRIEF, "static a.B.MAP > HashMap.table > [] > HashMap$Node.key");
    ck_assert(holders_is_soft(holders, &holders->chains[2]) && !holders_is_soft(holders, &holders->chains[0]));
    end(&search);
}
END_TEST

START_TEST(roots_are_put_in_words)
{
    const struct {
        uint32_t kind, next_kind;
        const char *text, *thread, *loop, *next, *words;
    } cases[] = {
        {WIRE_LINK_LOCAL, WIRE_LINK_FIELD, "a.Main.run", "main", "a.N.next", "a.N.item",
         "local variable of a.Main.run in thread main > (N.next)* > N.item"},
        {WIRE_LINK_THREAD_LOCAL, WIRE_LINK_ELEMENT, "a.Ctx.BUFFER", "w-*", "", "",
         "ThreadLocal a.Ctx.BUFFER in thread w-* > []"},
        {WIRE_LINK_JNI_GLOBAL, WIRE_LINK_LOADER, "", "", "", "a.b.Plugins", "JNI global > class loader Plugins"},
        {WIRE_LINK_UNKNOWN, WIRE_LINK_FIELD, "", "", "", "a.B$$Lambda.0x0801.arg$1",
         "(unknown) > B$$Lambda.0x0801.arg$1"},
        {WIRE_LINK_JVM, 99, "", "", "", "newer", "the JVM > newer"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct search search = plain_search(1);
        uint32_t root = add_node(&search, 0, cases[i].kind, cases[i].text, cases[i].thread, cases[i].loop);
        place(&search, add_node(&search, root, cases[i].next_kind, cases[i].next, "", ""), 1, 1);
        expect_path(finish(&search), 0, HOLDERS_BRIEF, cases[i].words);
        end(&search);
    }
}
END_TEST

START_TEST(a_site_with_too_many_holders_leaves_a_small_site_its_own)
{
    struct profile *profile = profile_new();
    add(profile, "large", "byte[]", 5000, 1000, 1);
    add(profile, "small", "byte[]", 1, 16, 1);
    struct search search = begin(profile, NULL, 1);
    for (uint64_t number = 1; number <= 5001; number++)
        place(&search, numbered_root(&search, number), number, number);
    const struct holders *holders = finish(&search);
    ck_assert_uint_eq(holders->chain_count, 4096);
    expect_path(holders, 4095, HOLDERS_FULL, "App.F5001");
    end(&search);
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_test(tests, a_site_is_named_whole_or_by_a_part_that_no_other_has);
    tcase_add_test(tests, young_samples_count_only_before_the_first_collection);
    tcase_add_test(tests, a_growing_site_comes_before_a_larger_one);
    tcase_add_test(tests, every_sample_counts_and_the_sites_share_the_asked_ones);
    tcase_add_test(tests, a_second_holder_of_the_same_objects_gets_exactly_their_bytes);
    tcase_add_loop_test(tests, a_further_holder_is_unbiased_and_its_variance_is_that_of_the_draw, 0, 2);
    tcase_add_test(tests, the_shares_are_of_the_samples_that_were_tracked_at_the_pause);
    tcase_add_test(tests, paths_that_differ_only_inside_a_collection_are_one_chain_and_count_a_sample_once);
    tcase_add_test(tests, keys_values_soft_references_and_other_fields_of_the_jdk_stay_apart);
    tcase_add_test(tests, roots_are_put_in_words);
    tcase_add_test(tests, a_site_with_too_many_holders_leaves_a_small_site_its_own);
}
