/* The text of /metrics, for simulated JVMs. tests/jvm/daemon/test_prometheus.py gives it to the real readers. */
#include "daemon/base/clocks.h"
#include "daemon/base/health.h"
#include "daemon/metrics/metrics.h"
#include "daemon/metrics/metrics_text.h"
#include "profile/util/memory.h"
#include "tests/unit/simulated_jvm.h"
#include "tests/unit/unit.h"
#include "wire/encode.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LEAK "{site=\"Sim.leak:1\",class=\"byte[]\"}"
#define SHOP "{jvm_id=\"00000001\",pid=\"1\",service_name=\"Shop\"}"
#define PARSE(holder) "{kind=\"heap\",site=\"Sim.parse:1\",class=\"byte[]\",holder=\"" holder "\"}"
#define LARGE "{site=\"Sim.large:1\",class=\"byte[]\"}"

static const struct habit habits[] = {
    {.method = "leak", .rate = 2 * MEGABYTE},
    {.method = "large", .rate = 200 * MEGABYTE, .until_s = 2},
    {.method = "cache", .rate = 100 * MEGABYTE, .until_s = 2, .copies = 2},
    {0},
};

static struct conf conf;
static struct registry registry = {.conf = &conf};
static char *text;

static void set_up(void)
{
    conf = conf_defaults();
}

static void tear_down(void)
{
    registry_clear(&registry);
    free(text);
    text = NULL;
}

static struct jvm *arrive(uint64_t id, const char *name)
{
    struct wire_hello hello = {.id = id, .name = wire_text_of(name)};
    return registry_arrive(&registry, &hello, &(struct ucred){.pid = (pid_t)id});
}

/* A minute of the habits. */
static struct jvm *arrive_simulated(const struct habit *its_habits, double old_every_s)
{
    struct jvm *jvm = arrive(1, "Sim");
    store_free(jvm->store);
    jvm->store = simulate((struct simulation){
        .seed = 1, .seconds = 60, .young_every_s = 0.5, .old_every_s = old_every_s, .habits = its_habits});
    jvm->facts = &jvm->store->profile->facts;
    return jvm;
}

static void scrape(const struct jvm *only)
{
    free(text);
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    metrics_write(&registry, only, !only, out);
    ck_assert_int_eq(fclose(out), 0);
}

/* NAN when there is no such series. */
static double value_of(const char *series)
{
    char *start = memory_format("\nheapsample_%s ", series);
    const char *line = strstr(text, start);
    double value = line ? strtod(line + strlen(start), NULL) : NAN;
    free(start);
    return value;
}

static int count_of(const char *part)
{
    int count = 0;
    for (const char *at = strstr(text, part); at; at = strstr(at + 1, part))
        count++;
    return count;
}

START_TEST(label_values_are_escaped)
{
    text = metrics_text_labels("a=\"1\"", "b", "\\\"\n}é", "c", "", NULL);
    ck_assert_str_eq(text, "a=\"1\",b=\"\\\\\\\"\\n}é\",c=\"\"");
}
END_TEST

START_TEST(totals_are_those_of_the_summary)
{
    struct jvm *jvm = arrive_simulated(habits, 3);
    scrape(jvm);
    static const char *const pairs[][2] = {{"jvm_live_bytes", "live_bytes"},
                                           {"jvm_live_error_bytes", "live_bytes_error"},
                                           {"jvm_young_bytes", "young_bytes"},
                                           {"jvm_allocated_bytes_total", "alloc_bytes"},
                                           {"jvm_samples_total", "samples"}};
    json_t *summary = summary_json(registry_summary(jvm));
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        json_t *total = json_object_get(json_object_get(summary, "totals"), pairs[i][1]);
        ck_assert_double_eq(value_of(pairs[i][0]), json_number_value(total));
    }
    json_decref(summary);
}
END_TEST

START_TEST(a_leak_has_its_rate_and_the_time_left_in_seconds)
{
    struct jvm *jvm = arrive_simulated(habits, 3);
    jvm->facts->heap_max_bytes = (int64_t)(2000 * MEGABYTE);
    scrape(jvm);
    double rate = value_of("site_growth_bytes_per_second" LEAK);
    double error = value_of("site_growth_error_bytes_per_second" LEAK);
    ck_assert_double_eq_tol(rate, 2 * MEGABYTE, 2 * error);
    ck_assert_double_lt(error, MEGABYTE);
    ck_assert_double_eq_tol(value_of("jvm_growth_bytes_per_second"), rate, 1);
    double room = 2000 * MEGABYTE - value_of("jvm_live_bytes");
    ck_assert_double_eq_tol(value_of("jvm_time_until_full_seconds"), room / rate, 30);
    ck_assert_double_eq(value_of("site_growing" LEAK), 1);
    ck_assert_double_eq(value_of("site_growing" LARGE), 0);
    ck_assert_double_eq(value_of("site_undecided" LARGE), 0);
}
END_TEST

/* The first series of that name. */
static const char *first_of(const char *name)
{
    char *start = memory_format("\nheapsample_%s{", name);
    const char *line = strstr(text, start);
    free(start);
    ck_assert_ptr_nonnull(line);
    return line;
}

START_TEST(a_leak_of_thirty_small_sites_is_one_finding_and_its_line_is_growing)
{
    struct jvm *jvm = arrive_simulated(
        (const struct habit[]){{"tag", .rate = 0.04 * MEGABYTE, .copies = 30, .caller = "record"}, habits[1], {0}}, 3);
    conf.metrics_sites = 1;
    scrape(jvm);
    ck_assert_double_eq(value_of("jvm_confirmed_findings"), 1);
    ck_assert_double_eq(value_of("jvm_growing_sites"), 1);
    ck_assert_double_gt(value_of("jvm_time_until_full_seconds"), 0);
    const char *line = strstr(first_of("finding_confirmed"), "site=\"Sim.tag:");
    char *site = memory_format("%.*s", (int)strcspn(line, ","), line);
    const struct {
        const char *start, *end;
        double value, tolerance;
    } series[] = {
        {"finding_confirmed{kind=\"heap\",", ",holder=\"\"", 1, 0.1},
        {"finding_growth_bytes_per_second{kind=\"heap\",", ",holder=\"\"", 1.2 * MEGABYTE, 0.36 * MEGABYTE},
        {"site_growing{", "", 1, 0.1},
        {"site_growth_bytes_per_second{", "", 1.2 * MEGABYTE, 0.36 * MEGABYTE},
    };
    for (size_t i = 0; i < sizeof series / sizeof *series; i++) {
        char *name = memory_format("%s%s,class=\"byte[]\"%s}", series[i].start, site, series[i].end);
        ck_assert_double_eq_tol(value_of(name), series[i].value, series[i].tolerance);
        free(name);
    }
    free(site);
}
END_TEST

START_TEST(two_leaks_at_one_line_share_a_series_until_their_holders_are_known)
{
    const struct habit both[] = {{"parse", .rate = 4 * MEGABYTE, .caller = "poll", .holder = "Sim.REPLIES"},
                                 {"parse", .rate = 2 * MEGABYTE, .caller = "audit", .holder = "Sim.TRAIL"},
                                 {0}};
    struct jvm *jvm = arrive_simulated(both, 3);
    scrape(jvm);
    ck_assert_double_eq(value_of("jvm_confirmed_findings"), 2);
    ck_assert_int_eq(count_of("\nheapsample_finding_confirmed{"), 1);
    ck_assert_double_eq_tol(value_of("finding_growth_bytes_per_second" PARSE("")), 6 * MEGABYTE, MEGABYTE);
    store_free(jvm->store);
    jvm->store = simulate((struct simulation){1, 60, 0.5, .census_s = {60}, .habits = both});
    jvm->facts = &jvm->store->profile->facts;
    scrape(jvm);
    ck_assert_double_eq_tol(value_of("finding_growth_bytes_per_second" PARSE("Sim.REPLIES")), 4 * MEGABYTE, MEGABYTE);
    ck_assert_double_eq_tol(value_of("finding_bytes" PARSE("Sim.TRAIL")), 120 * MEGABYTE, 10 * MEGABYTE);
}
END_TEST

START_TEST(growing_sites_come_before_larger_ones_within_the_bound)
{
    struct jvm *jvm = arrive_simulated(habits, 3);
    for (conf.metrics_sites = 0; conf.metrics_sites <= 5; conf.metrics_sites++) {
        scrape(jvm);
        ck_assert_int_eq(count_of("\nheapsample_site_live_bytes{"), conf.metrics_sites < 4 ? conf.metrics_sites : 4);
        ck_assert_int_eq(count_of("site_live_bytes" LEAK), conf.metrics_sites >= 1);
        ck_assert_int_eq(count_of("site_live_bytes" LARGE), conf.metrics_sites >= 2);
        ck_assert_double_eq(value_of("jvm_growing_sites"), 1);
    }
}
END_TEST

START_TEST(without_a_collection_of_the_old_generation_a_rise_is_undecided)
{
    scrape(arrive_simulated(habits, 0));
    ck_assert_double_eq(value_of("site_growing" LEAK), 0);
    ck_assert_double_eq(value_of("site_undecided" LEAK), 1);
    ck_assert_double_eq(value_of("finding_confirmed{kind=\"heap\",site=\"Sim.leak:1\",class=\"byte[]\",holder=\"\"}"),
                        0);
    ck_assert_double_nan(value_of("jvm_time_until_full_seconds"));
}
END_TEST

START_TEST(what_is_unknown_has_no_series)
{
    scrape(arrive(1, "Shop"));
    ck_assert_double_eq(value_of("jvm_samples_total"), 0);
    ck_assert_int_eq(count_of("\nheapsample_jvm_resident_bytes"), 0);
    ck_assert_int_eq(count_of("\nheapsample_site_"), 0);
}
END_TEST

START_TEST(running_jvms_share_a_family_and_one_alone_leaves_its_labels_to_the_target)
{
    struct jvm *first = arrive(1, "Shop"), *ended = arrive(2, "Shop");
    arrive(3, "Shop");
    registry_end(&registry, ended, FACT_LOST);
    scrape(NULL);
    ck_assert_int_eq(count_of("# TYPE heapsample_jvm_samples_total counter\n"
                              "heapsample_jvm_samples_total{jvm_id=\"00000001\",pid=\"1\",service_name=\"Shop\"} 0\n"
                              "heapsample_jvm_samples_total{jvm_id=\"00000003\",pid=\"3\",service_name=\"Shop\"} 0\n#"),
                     1);
    ck_assert_double_eq(value_of("daemon_jvms{state=\"running\"}"), 2);
    ck_assert_double_eq(value_of("daemon_jvms{state=\"lost\"}"), 1);
    scrape(first);
    ck_assert_int_eq(count_of("\nheapsample_jvm_info{"), 1);
    ck_assert_int_eq(count_of("# All series are of the JVM {jvm_id="), 1);
    ck_assert_int_eq(count_of("jvm_id"), 1);
    ck_assert_int_eq(count_of("heapsample_daemon_"), 0);
    scrape(ended);
    ck_assert_str_eq(text, "");
}
END_TEST

START_TEST(an_error_and_a_loss_are_told_for_an_hour)
{
    struct jvm *jvm = arrive(1, "Shop");
    jvm->facts->out_of_memory_errors = 1;
    jvm->facts->out_of_memory_ms = 5000;
    jvm->facts->time_ms = 5000 + 61 * 60000;
    scrape(NULL);
    ck_assert_int_eq(count_of("\nheapsample_daemon_jvm_"), 0);
    jvm->facts->time_ms = 7000;
    registry_end(&registry, jvm, FACT_LOST);
    scrape(NULL);
    ck_assert_double_eq(value_of("daemon_jvm_out_of_memory_time_seconds" SHOP), 5);
    ck_assert_double_eq(value_of("daemon_jvm_lost_time_seconds" SHOP), 7);
    jvm->ended_ms -= INT64_C(61) * 60000;
    scrape(NULL);
    ck_assert_int_eq(count_of("\nheapsample_daemon_jvm_"), 0);
}
END_TEST

START_TEST(a_jvm_that_ended_while_the_daemon_was_down_is_told_but_not_for_ever)
{
    health_start();
    struct jvm *jvm = arrive(1, "Shop");
    registry_end(&registry, jvm, FACT_LOST);
    jvm->ended_ms = 0;
    jvm->file = (struct statefile){.checkpoint = true, .saved_ms = clocks_now_ms() - INT64_C(3600000) * (_i ? 25 : 5)};
    scrape(NULL);
    ck_assert_int_eq(count_of("\nheapsample_daemon_jvm_lost_time_seconds" SHOP), !_i);
}
END_TEST

START_TEST(the_health_has_the_events_and_the_state_folder)
{
    health_start();
    arrive(1, "Shop")->file.bytes = 1000;
    arrive(2, "Mail")->file.bytes = 234;
    for (int event = 0; event < HEALTH_EVENTS; event++) {
        for (int times = 0; times <= event; times++)
            health_count(event);
    }
    scrape(NULL);
    ck_assert_double_eq(value_of("daemon_state_bytes"), 1234);
    ck_assert_double_eq(value_of("daemon_failed_saves_total"), HEALTH_SAVE_FAILED + 1);
    ck_assert_double_eq(value_of("daemon_refused_connections_total{socket=\"agent\"}"), HEALTH_AGENT_REFUSED + 1);
    ck_assert_double_eq(value_of("daemon_dropped_connections_total{socket=\"port\"}"), HEALTH_PORT_DROPPED + 1);
    ck_assert_double_gt(value_of("daemon_resident_bytes"), 100e3);
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, label_values_are_escaped);
    tcase_add_test(tests, totals_are_those_of_the_summary);
    tcase_add_test(tests, a_leak_has_its_rate_and_the_time_left_in_seconds);
    tcase_add_test(tests, a_leak_of_thirty_small_sites_is_one_finding_and_its_line_is_growing);
    tcase_add_test(tests, two_leaks_at_one_line_share_a_series_until_their_holders_are_known);
    tcase_add_test(tests, growing_sites_come_before_larger_ones_within_the_bound);
    tcase_add_test(tests, without_a_collection_of_the_old_generation_a_rise_is_undecided);
    tcase_add_test(tests, what_is_unknown_has_no_series);
    tcase_add_test(tests, running_jvms_share_a_family_and_one_alone_leaves_its_labels_to_the_target);
    tcase_add_test(tests, an_error_and_a_loss_are_told_for_an_hour);
    tcase_add_loop_test(tests, a_jvm_that_ended_while_the_daemon_was_down_is_told_but_not_for_ever, 0, 2);
    tcase_add_test(tests, the_health_has_the_events_and_the_state_folder);
}
