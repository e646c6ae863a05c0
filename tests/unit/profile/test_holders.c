/* The daemon's side of a search for holders: which samples it asks about, and what it makes of the answer. */
#include "daemon/store/holders_query.h"
#include "profile/holders/holders_draw.h"
#include "profile/holders/holders_path.h"
#include "tests/unit/simulated_jvm.h"
#include "tests/unit/unit.h"
#include "wire/encode.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LINK(kind, text) ((struct wire_link){WIRE_LINK_##kind, wire_text_of(text)})
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define NUMBERS(...) COUNT(((uint64_t[]){__VA_ARGS__})), ((uint64_t[]){__VA_ARGS__})
#define LINKS(...) COUNT(((struct wire_link[]){__VA_ARGS__})), ((struct wire_link[]){__VA_ARGS__})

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

static struct holders_query *search_for(const struct profile *profile, const char *site, uint64_t seed)
{
    char *error = NULL;
    struct holders_query *query = holders_query_new(profile, (struct holders_question){.site = site}, seed, &error);
    ck_assert_msg(query, "%s", error);
    return query;
}

/* Of ten exact samples of 100 bytes. */
static struct holders_query *small_search(void)
{
    struct profile *profile = profile_new();
    add(profile, "put", "byte[]", 10, 100, 1);
    struct holders_query *query = search_for(profile, NULL, 1);
    profile_free(profile);
    return query;
}

static const char *tell(struct holders_query *query, struct wire_chain chain)
{
    return holders_query_take(query, &(struct wire_record){WIRE_CHAIN, .chain = chain});
}

static struct holders *finish(struct holders_query *query)
{
    ck_assert_ptr_null(holders_query_take(query, &(struct wire_record){.type = WIRE_WALK}));
    struct holders *holders = holders_query_finish(query, 1);
    holders_query_free(query);
    return holders;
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
    ck_assert_ptr_null(holders_query_new(profile, (struct holders_question){.site = site}, 1, &error));
    ck_assert_msg(strstr(error, words), "%s", error);
    free(error);
}

START_TEST(a_site_is_named_whole_or_by_a_part_that_no_other_has)
{
    struct profile *profile = profile_new();
    add(profile, "putAll", "byte[]", 9, 100, 1);
    add(profile, "put", "byte[]", 3, 100, 1);
    add(profile, "put", "int[]", 2, 100, 1);
    struct holders_query *whole = search_for(profile, "App.put", 1), *part = search_for(profile, "All", 1);
    ck_assert_uint_eq(holders_query_command(whole, 10).count, 5);
    ck_assert_uint_eq(holders_query_command(part, 10).count, 9);
    expect_refusal(profile, "put", "2 sites; give one of App.putAll, App.put");
    expect_refusal(profile, "get", "prints it: App.putAll, App.put");
    holders_query_free(whole);
    holders_query_free(part);
    profile_free(profile);
}
END_TEST

START_TEST(young_samples_count_only_before_the_first_collection)
{
    struct profile *profile = profile_new();
    add(profile, "put", "byte[]", 4, 100, 1);
    profile->facts.examined_below = 0;
    expect_refusal(profile, NULL, "no live samples");
    profile->facts.collections = 0;
    struct holders *holders = finish(search_for(profile, NULL, 1));
    ck_assert(holders->young && holders->sites[0].live.bytes == 400 && holders->sites[0].drawn.samples == 4);
    holders_free(holders);
    profile_free(profile);
}
END_TEST

START_TEST(a_growing_site_comes_before_a_larger_one)
{
    const struct habit habits[] = {{"cache", .until_s = 5, .rate = 100 * MEGABYTE}, {"leak", .rate = MEGABYTE}, {0}};
    struct store *store = simulate((struct simulation){1, 200, 1, 10, .collect_at_end = true, .habits = habits});
    struct holders *holders = finish(search_for(store_settle(store), NULL, 1));
    ck_assert_uint_eq(holders->site_count, 1);
    ck_assert_ptr_nonnull(strstr(holders_text(holders, holders->sites[0].site), "Sim.leak"));
    holders_free(holders);
    store_free(store);
}
END_TEST

START_TEST(sites_share_the_draw_and_a_large_sample_is_always_in_it)
{
    struct profile *profile = profile_new();
    add(profile, "large", "byte[]", 1, 1 << 30, 1);
    add(profile, "large", "byte[]", 5000, 1000, 500);
    add(profile, "medium", "byte[]", 1000, 100, 50);
    add(profile, "small", "byte[]", 12, 100, 5);
    struct holders_query *query = search_for(profile, NULL, 7);
    ck_assert_uint_eq(holders_query_command(query, 10).numbers[0], 1);
    struct holders *holders = finish(query);
    for (size_t i = 0; i < 3; i++) {
        ck_assert_uint_eq(holders->sites[i].drawn.samples, i < 2 ? 250 : 12);
        ck_assert_double_eq_tol(holders->chains[i].held.bytes / holders->sites[i].live.bytes, 1, 1e-9);
    }
    holders_free(holders);
    profile_free(profile);
}
END_TEST

/* The samples are exact, so all noise is the second draw's. A holder has every other one, of two sizes. */
START_TEST(a_chain_is_unbiased_and_its_variance_is_that_of_the_draw)
{
    enum {
        RUNS = 400
    };
    struct profile *profile = profile_new();
    add(profile, "put", "byte[]", 2048, 100, 1);
    add(profile, "put", "byte[]", 1024, 400, 1);
    double truth = 1024 * 100 + 512 * 400, sum = 0, squares = 0, claimed = 0;
    uint64_t seed = 1, numbers[HOLDERS_DRAWN_MAX];
    for (int run = 0; run < RUNS; run++) {
        struct holders_query *query = search_for(profile, NULL, unit_random(&seed));
        struct wire_command command = holders_query_command(query, 10);
        size_t count = 0;
        for (size_t i = 0; i < command.count; i++) {
            if (command.numbers[i] % 2)
                numbers[count++] = command.numbers[i];
        }
        tell(query, (struct wire_chain){count, numbers, LINKS(LINK(STATIC, "App.ODD"))});
        struct holders *holders = finish(query);
        struct estimate held = holders->chains[!holders_is_complete(holders, holders->chains)].held;
        sum += held.bytes - truth;
        squares += pow(held.bytes - truth, 2);
        claimed += held.variance;
        holders_free(holders);
    }
    ck_assert_double_lt(fabs(sum), 4.5 * sqrt(claimed));
    ck_assert_double_eq_tol(squares / claimed, 1, 0.33);
    profile_free(profile);
}
END_TEST

START_TEST(chains_merge_by_pool_with_their_loops_and_count_a_sample_once)
{
    struct holders_query *query = small_search();
    tell(query, (struct wire_chain){NUMBERS(1, 2, 3), LINKS(LINK(THREAD, "pool-1-thread-1"), LINK(FIELD, "a.T.root"),
                                                            LINK(LOOP, "a.N.left|a.N.up"), LINK(FIELD, "a.N.item"))});
    tell(query, (struct wire_chain){NUMBERS(3, 4), LINKS(LINK(THREAD, "pool-1-thread-2"), LINK(FIELD, "a.T.root"),
                                                         LINK(LOOP, "a.N.up|a.N.right"), LINK(FIELD, "a.N.item"))});
    tell(query, (struct wire_chain){NUMBERS(5), LINKS(LINK(THREAD, "pool-1-thread-3"), LINK(FIELD, "a.T.root"),
                                                      LINK(FIELD, "a.N.item"))});
    tell(query, (struct wire_chain){NUMBERS(1, 6), LINKS(LINK(STATIC, "a.B.ALL"), LINK(SOFT, "a.R.referent"))});
    tell(query, (struct wire_chain){NUMBERS(7, 8, 9), LINKS(LINK(UNREACHABLE, ""))});
    struct holders *holders = finish(query);
    ck_assert_uint_eq(holders->chain_count, 3);
    const struct holders_chain *chains = holders->chains;
    ck_assert(chains[0].held.bytes == 500 && chains[1].held.bytes == 200 && chains[2].held.bytes == 100);
    ck_assert(holders->sites[0].unreachable.bytes == 300);
    expect_path(holders, 0, HOLDERS_BRIEF, "thread pool-1-thread-* > T.root > (N.left|N.up|N.right)* > N.item");
    expect_path(holders, 1, HOLDERS_BRIEF, "static a.B.ALL > R.referent (soft)");
    expect_path(holders, 1, HOLDERS_FULL, "a.B.ALL > a.R.referent (soft)");
    ck_assert(holders_is_soft(holders, &chains[1]) && !holders_is_soft(holders, &chains[0]));
    ck_assert(holders_is_complete(holders, &chains[1]) && !holders_is_complete(holders, &chains[2]));
    holders_free(holders);
}
END_TEST

START_TEST(roots_are_put_in_words)
{
    const struct {
        struct wire_link links[2];
        const char *words;
    } cases[] = {
        {{LINK(THREAD, "main"), LINK(LOCAL, "a.Main.run")}, "local variable of a.Main.run in thread main"},
        {{LINK(THREAD_LOCAL, "a.Ctx.BUFFER"), LINK(THREAD, "w-7")}, "ThreadLocal a.Ctx.BUFFER in thread w-*"},
        {{LINK(JNI_GLOBAL, ""), LINK(LOADER, "a.b.Plugins")}, "JNI global > class loader Plugins"},
        {{LINK(UNKNOWN, ""), LINK(FIELD, "a.B$$Lambda.0x0801.arg$1")}, "(unknown) > B$$Lambda.0x0801.arg$1"},
        {{LINK(JVM, ""), {99, wire_text_of("newer")}}, "the JVM > newer"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct holders_query *query = small_search();
        tell(query, (struct wire_chain){NUMBERS(1, 2, 3, 4, 5, 6), 2, cases[i].links});
        struct holders *holders = finish(query);
        expect_path(holders, 0, HOLDERS_BRIEF, cases[i].words);
        holders_free(holders);
    }
}
END_TEST

START_TEST(an_answer_that_makes_no_sense_is_refused)
{
    struct holders_query *query = small_search();
    ck_assert_ptr_nonnull(tell(query, (struct wire_chain){NUMBERS(1, 11), LINKS(LINK(STATIC, "a.B.C"))}));
    ck_assert_ptr_nonnull(tell(query, (struct wire_chain){NUMBERS(1), 0, NULL}));
    ck_assert_ptr_nonnull(tell(query, (struct wire_chain){NUMBERS(1), LINKS(LINK(LOOP, "a.B.C"))}));
    ck_assert_ptr_null(holders_query_finish(query, 1));
    ck_assert_ptr_null(holders_query_take(query, &(struct wire_record){.type = WIRE_WALK}));
    ck_assert_ptr_nonnull(tell(query, (struct wire_chain){NUMBERS(1), LINKS(LINK(STATIC, "a.B.C"))}));
    holders_query_free(query);
}
END_TEST

/* Once with short names, which fill the list of chains, and once with long ones, which fill the memory. */
START_TEST(an_endless_answer_is_cut_and_says_so)
{
    struct holders_query *query = small_search();
    char root[WIRE_TEXT_MAX], field[WIRE_TEXT_MAX];
    for (int i = 0; i < 3 * HOLDERS_CHAINS_MAX; i++) {
        snprintf(root, sizeof root, "%0*d", _i * 1000, i);
        snprintf(field, sizeof field, "f%0*d", _i * 1000, i);
        tell(query, (struct wire_chain){NUMBERS(1), LINKS(LINK(STATIC, root), LINK(FIELD, field))});
    }
    struct holders *holders = finish(query);
    ck_assert_uint_eq(holders->walk.end, WIRE_WALK_MEMORY);
    ck_assert_uint_le(holders->chain_count, HOLDERS_CHAINS_MAX);
    ck_assert_uint_le(holders_measure(holders), HOLDERS_QUERY_BYTES_MAX + HOLDERS_QUERY_BYTES_MAX / 2);
    holders_free(holders);
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_test(tests, a_site_is_named_whole_or_by_a_part_that_no_other_has);
    tcase_add_test(tests, young_samples_count_only_before_the_first_collection);
    tcase_add_test(tests, a_growing_site_comes_before_a_larger_one);
    tcase_add_test(tests, sites_share_the_draw_and_a_large_sample_is_always_in_it);
    tcase_add_test(tests, a_chain_is_unbiased_and_its_variance_is_that_of_the_draw);
    tcase_add_test(tests, chains_merge_by_pool_with_their_loops_and_count_a_sample_once);
    tcase_add_test(tests, roots_are_put_in_words);
    tcase_add_test(tests, an_answer_that_makes_no_sense_is_refused);
    tcase_add_loop_test(tests, an_endless_answer_is_cut_and_says_so, 0, 2);
}
