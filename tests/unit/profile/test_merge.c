#include "profile/model/totals.h"
#include "profile/query/group_named.h"
#include "profile/query/merge.h"
#include "tests/unit/random_profile.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PARTS = 3,
    DRAWS = 1000,
};

static void assert_near(double value, double expected)
{
    ck_assert_double_eq_tol(value, expected, 1e-9 * fabs(expected) + 1e-6);
}

static void assert_same(const struct estimate *value, const struct estimate *expected)
{
    ck_assert_uint_eq(value->samples, expected->samples);
    assert_near(value->bytes, expected->bytes);
    assert_near(value->objects, expected->objects);
    assert_near(value->variance, expected->variance);
}

static struct group_row sum_of(const struct profile *profile, const char *filter, enum group_order order)
{
    struct group_rows rows = group_profile(profile, (struct group_options){.filter = filter, .order = order});
    struct group_row sum = group_sum(profile, rows);
    free(rows.items);
    return sum;
}

/* Takes the part. */
static void add(struct merge *merge, struct profile *part)
{
    size_t twin = 0;
    ck_assert(merge_add(merge, part, &twin));
    profile_free(part);
}

static struct profile *jvm_named(const char *agent_id)
{
    struct profile *profile = profile_new();
    snprintf(profile->facts.agent_id, FACT_TEXT_SIZE, "%s", agent_id);
    return profile;
}

static struct heap_sample sample_of(struct profile *profile, const char *class_name, const char *thread)
{
    uint32_t name = symtab_add_string(&profile->symtab, class_name, strlen(class_name));
    return (struct heap_sample){.size = 100,
                                .weight = 10,
                                .live_weight = 10,
                                .origin = profile_add_origin(profile, SYMTAB_EMPTY_STACK, name),
                                .thread = symtab_add_string(&profile->symtab, thread, strlen(thread))};
}

START_TEST(bytes_variances_and_ages_are_those_of_the_parts)
{
    uint64_t seed = 1 + (uint64_t)_i;
    const char *filter = _i % 2 ? "com.acme.Cache" : NULL;
    struct merge *merge = merge_new();
    struct group_row expected = {0};
    for (int i = 0; i < PARTS; i++) {
        struct profile *part = random_profile(&seed, 20, 100);
        snprintf(part->facts.agent_id, FACT_TEXT_SIZE, "%d", i);
        part->facts.collection_ms = (int64_t)(unit_random(&seed) >> 20);
        part->facts.time_ms = part->facts.collection_ms + (int64_t)(unit_random(&seed) >> 24);
        struct group_row own = sum_of(part, filter, GROUP_LIVE);
        group_merge(&expected, &own);
        add(merge, part);
    }
    struct profile *sum = merge_finish(merge);
    struct group_row merged = sum_of(sum, filter, GROUP_LIVE);
    assert_same(&merged.live, &expected.live);
    assert_same(&merged.young, &expected.young);
    assert_same(&merged.allocated, &expected.allocated);
    assert_near(merged.age_ms, expected.age_ms);
    assert_near(merged.oldest_ms, expected.oldest_ms);
    profile_free(sum);
}
END_TEST

START_TEST(a_jvm_counts_once_and_a_pid_does_not_name_it)
{
    struct merge *merge = merge_new();
    const char *const ids[] = {"a", "b", "c", "b"};
    size_t twin = 0;
    for (size_t i = 0; i < 4; i++) {
        struct profile *part = jvm_named(ids[i]);
        part->facts.pid = 1;
        part->facts.heap_used_bytes = 100;
        ck_assert_int_eq(merge_add(merge, part, &twin), i < 3);
        profile_free(part);
    }
    ck_assert_uint_eq(twin, 1);
    struct profile *sum = merge_finish(merge);
    ck_assert_int_eq(sum->facts.heap_used_bytes, 300);
    ck_assert_int_eq(sum->facts.pid, 0);
    profile_free(sum);
}
END_TEST

/* A JVM with `count` live samples at one site. */
static struct profile *jvm_sampling(const char *agent_id, int64_t interval, uint64_t count)
{
    struct profile *profile = jvm_named(agent_id);
    profile->facts.interval = interval;
    profile->facts.examined_below = (int64_t)count;
    struct heap_sample sample = sample_of(profile, "byte[]", "main");
    sample.weight = sample.live_weight = (float)interval / (float)sample.size;
    for (; sample.number < count; sample.number++) {
        profile_count(profile, &sample);
        heap_samples_push(&profile->samples, &sample);
    }
    return profile;
}

static double live_error(const struct profile *profile)
{
    struct group_row row = sum_of(profile, NULL, GROUP_LIVE);
    return estimate_error(&row.live, &row.basis);
}

START_TEST(a_finely_sampled_jvm_does_not_lower_the_error_of_a_coarse_one)
{
    struct profile *coarse = jvm_sampling("a", 1 << 20, 1);
    double alone = live_error(coarse);
    struct merge *merge = merge_new();
    add(merge, jvm_sampling("b", 1 << 10, 5000));
    add(merge, coarse);
    struct profile *sum = merge_finish(merge);
    ck_assert_double_ge(live_error(sum), alone);
    ck_assert_double_lt(live_error(sum), 1.01 * alone);
    profile_free(sum);
}
END_TEST

START_TEST(equal_origins_and_pools_become_one)
{
    struct merge *merge = merge_new();
    const char *const threads[] = {"worker-1", "main", "worker-2"};
    for (size_t i = 0; i < PARTS; i++) {
        struct profile *part = jvm_named(threads[i]);
        sample_of(part, threads[i], ""); /* so that the parts' ids differ */
        struct heap_sample sample = sample_of(part, "byte[]", threads[i]);
        profile_count(part, &sample);
        add(merge, part);
    }
    struct profile *sum = merge_finish(merge);
    struct group_named named = {0};
    struct group_rows rows = group_threads(sum, (struct group_options){.order = GROUP_ALLOCATED}, &named);
    ck_assert_uint_eq(rows.count, 2);
    ck_assert_str_eq(intern_key(&named.names, rows.items[0].name), "worker-*");
    assert_near(rows.items[0].allocated.bytes, 2000);
    ck_assert_uint_eq(rows.items[0].origin, rows.items[1].origin);
    free(rows.items);
    group_named_clear(&named);
    profile_free(sum);
}
END_TEST

/* So many deaths of 1000 bytes. With few, the ring has them all, and else there is a reservoir. */
static struct profile *littering(const char *class_name, size_t deaths)
{
    struct profile *part = jvm_named(class_name);
    struct heap_death death = {.sample = sample_of(part, class_name, "main")};
    for (size_t i = 0; i < deaths; i++)
        estimate_add(&part->collected, death.sample.size, death.sample.live_weight);
    for (size_t i = 0; i < deaths && i < DRAWS; i++) {
        heap_deaths_push(&part->recent, &death);
        heap_deaths_push(&part->frequent, &death);
    }
    return part;
}

START_TEST(reservoirs_weigh_as_much_as_their_garbage)
{
    const char *const classes[] = {"Much", "Less", "Whole"};
    const size_t deaths[] = {50000, 5000, 500};
    struct merge *merge = merge_new();
    for (size_t i = 0; i < PARTS; i++)
        add(merge, littering(classes[i], deaths[i]));
    struct profile *sum = merge_finish(merge);
    for (size_t i = 0; i < PARTS; i++)
        assert_near(sum_of(sum, classes[i], GROUP_FREQUENT).garbage.bytes, 1000 * (double)deaths[i]);
    ck_assert_uint_eq(sum_of(sum, "Much", GROUP_FREQUENT).garbage.samples, DRAWS);
    profile_free(sum);
}
END_TEST

/* Three classes from two pools, with weights around `interval`. Some samples die, and the cap has raised some. */
static struct profile *random_jvm(uint64_t *seed, const char *agent_id, double interval, uint64_t count)
{
    static const char *const classes[] = {"A", "B", "C"}, *const threads[] = {"main", "worker"};
    struct profile *jvm = jvm_named(agent_id);
    jvm->facts.examined_below = (int64_t)(count / 2);
    bool draws = unit_random(seed) % 2;
    for (uint64_t i = 0; i < count; i++) {
        struct heap_sample sample = sample_of(jvm, classes[unit_random(seed) % 3], threads[unit_random(seed) % 2]);
        sample.number = i;
        sample.weight = (float)(1 + interval / 100 * pow(30, unit_uniform(seed)));
        sample.live_weight = sample.weight * (unit_random(seed) % 50 ? 1.0F : 4.0F);
        profile_count(jvm, &sample);
        if (unit_random(seed) % 2) {
            heap_samples_push(&jvm->samples, &sample);
            continue;
        }
        estimate_add(&jvm->collected, sample.size, sample.live_weight);
        if (!draws || jvm->recent.count < 8) {
            heap_deaths_push(&jvm->recent, &(struct heap_death){.sample = sample});
            heap_deaths_push(&jvm->frequent, &(struct heap_death){.sample = sample});
        }
    }
    return jvm;
}

enum {
    FIGURES = 5, /* live, young, allocated, and the two stores of garbage */
    PLACES = 6,  /* three classes, two pools, and the totals */
};

static void note_errors(double *errors, const struct group_row *row)
{
    errors[0] = estimate_error(&row->live, &row->basis);
    errors[1] = estimate_error(&row->young, &row->basis);
    errors[2] = estimate_error(&row->allocated, &row->allocated);
}

static void measure_errors(const struct profile *profile, double errors[PLACES][FIGURES])
{
    for (enum group_order order = GROUP_LIVE; order <= GROUP_FREQUENT; order++) {
        struct group_rows rows = group_profile(profile, (struct group_options){.by = GROUP_BY_CLASS, .order = order});
        for (const struct group_row *row = rows.items; row < rows.items + rows.count; row++) {
            double *own = errors[*symtab_string(&profile->symtab, profile->origins[row->origin].class_name) - 'A'];
            if (order == GROUP_LIVE)
                note_errors(own, row);
            else if (order >= GROUP_RECENT)
                own[3 + (order == GROUP_FREQUENT)] = estimate_error(&row->garbage, &row->allocated);
        }
        free(rows.items);
    }
    struct group_named named = {0};
    free(group_threads(profile, (struct group_options){0}, &named).items);
    for (uint32_t i = 0; i < named.names.count; i++)
        note_errors(errors[3 + (strcmp(intern_key(&named.names, i), "main") != 0)], &named.sums[i]);
    group_named_clear(&named);
    struct totals all = totals_of(profile);
    note_errors(errors[5], &(struct group_row){
                               .live = all.live, .young = all.young, .allocated = all.allocated, .basis = all.basis});
}

START_TEST(no_margin_of_a_sum_is_narrower_than_that_of_a_part)
{
    uint64_t seed = 1 + (uint64_t)_i;
    double parts[PARTS][PLACES][FIGURES] = {0}, merged[PLACES][FIGURES] = {0};
    struct merge *merge = merge_new();
    for (int i = 0; i < PARTS; i++) {
        bool coarse = unit_random(&seed) % 2;
        struct profile *part = random_jvm(&seed, (char[]){(char)('a' + i), 0}, coarse ? 1e5 : 1e3,
                                          1 + unit_random(&seed) % (coarse ? 12 : 2000));
        measure_errors(part, parts[i]);
        add(merge, part);
    }
    struct profile *sum = merge_finish(merge);
    measure_errors(sum, merged);
    for (int i = 0; i < PARTS * PLACES * FIGURES; i++) {
        int place = i / FIGURES % PLACES, figure = i % FIGURES;
        double own = parts[i / FIGURES / PLACES][place][figure];
        ck_assert_msg(merged[place][figure] >= own * (1 - 1e-9), "figure %d of place %d is ± %g, and ± %g in a part",
                      figure, place, merged[place][figure], own);
    }
    profile_free(sum);
}
END_TEST

START_TEST(equal_jvms_have_the_margin_of_independent_estimates)
{
    struct profile *one = jvm_sampling("a", 1 << 20, 2);
    double alone = live_error(one);
    struct merge *merge = merge_new();
    add(merge, one);
    add(merge, jvm_sampling("b", 1 << 20, 2));
    struct profile *sum = merge_finish(merge);
    assert_near(live_error(sum), hypot(alone, alone));
    profile_free(sum);
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_loop_test(tests, bytes_variances_and_ages_are_those_of_the_parts, 0, 20);
    tcase_add_test(tests, a_jvm_counts_once_and_a_pid_does_not_name_it);
    tcase_add_test(tests, a_finely_sampled_jvm_does_not_lower_the_error_of_a_coarse_one);
    tcase_add_loop_test(tests, no_margin_of_a_sum_is_narrower_than_that_of_a_part, 0, 100);
    tcase_add_test(tests, equal_jvms_have_the_margin_of_independent_estimates);
    tcase_add_test(tests, equal_origins_and_pools_become_one);
    tcase_add_test(tests, reservoirs_weigh_as_much_as_their_garbage);
}
