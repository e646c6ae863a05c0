#include "tools/view/fleet_verdict.h"

#include "profile/util/memory.h"
#include "tools/notes/alarm.h"
#include "tools/view/verdict.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void report_parts_judge(const struct profile *profile, const struct options *options, json_t *part)
{
    const char *app = options->text[OPTION_APP];
    struct leaks leaks = leaks_judge(profile, options_judging(options));
    json_t *verdict = verdict_json(profile, &leaks, app), *growing = json_array();
    for (size_t i = 0; i < leaks.growing; i++)
        json_array_append_new(growing, verdict_row_json(profile, &leaks.rows[i], app));
    json_object_set_new(verdict, "growing", growing);
    json_object_set_new(verdict, "settled", json_boolean(verdict_is_settled(&leaks)));
    json_object_set_new(part, "verdict", verdict);
    leaks_free(&leaks);
}

static double real_of(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

/* The JVMs' errors are independent, so their squares add. */
static void add_figure(json_t *sum, const json_t *row, const char *key, const char *error_key)
{
    json_object_set_new(sum, key, json_integer(estimate_round(real_of(sum, key) + real_of(row, key))));
    json_object_set_new(sum, error_key,
                        json_integer(estimate_round(hypot(real_of(sum, error_key), real_of(row, error_key)))));
}

struct site {
    json_t *row;
    size_t last_part; /* plus one; with --app, several rows of one JVM may share a site */
};

struct sites {
    struct intern keys;
    struct site *items; /* keys.count of them */
    size_t capacity;
};

static void add_row(struct sites *sites, const json_t *row, size_t part)
{
    char *key = memory_format("%s\n%s", client_text(row, "site"), client_text(row, "class"));
    uint32_t known = sites->keys.count, id = intern_add(&sites->keys, key, strlen(key));
    free(key);
    sites->items = memory_grow(sites->items, &sites->capacity, (size_t)id + 1, sizeof *sites->items);
    struct site *site = &sites->items[id];
    if (id == known)
        *site = (struct site){.row = json_pack("{s:s, s:s, s:s, s:O}", "site", client_text(row, "site"), "class",
                                               client_text(row, "class"), "verdict", client_text(row, "verdict"),
                                               "stack", json_object_get(row, "stack"))};
    if (site->last_part != part + 1)
        json_object_set_new(site->row, "jvms", json_integer(client_number(site->row, "jvms") + 1));
    site->last_part = part + 1;
    add_figure(site->row, row, "bytes_per_hour", "bytes_per_hour_error");
    add_figure(site->row, row, "live_bytes", "live_bytes_error");
}

static int fastest_first(const void *left, const void *right)
{
    const struct site *a = left, *b = right;
    double difference = real_of(b->row, "bytes_per_hour") - real_of(a->row, "bytes_per_hour");
    return (difference > 0) - (difference < 0);
}

static const json_t *verdict_of(const json_t *part)
{
    return json_object_get(part, "verdict");
}

json_t *report_parts_growing(const json_t *parts)
{
    struct sites sites = {.items = memory_new(1, sizeof *sites.items), .capacity = 1};
    for (size_t part = 0; part < json_array_size(parts); part++) {
        const json_t *rows = json_object_get(verdict_of(json_array_get(parts, part)), "growing");
        for (size_t i = 0; i < json_array_size(rows); i++)
            add_row(&sites, json_array_get(rows, i), part);
    }
    qsort(sites.items, sites.keys.count, sizeof *sites.items, fastest_first);
    json_t *growing = json_array();
    for (uint32_t i = 0; i < sites.keys.count; i++)
        json_array_append_new(growing, sites.items[i].row);
    intern_clear(&sites.keys);
    free(sites.items);
    return growing;
}

static bool is_running(const json_t *part)
{
    const json_t *jvm = json_object_get(part, "jvm");
    return strcmp(client_text(jvm, "state"), FACT_RUNNING) == 0 && !*client_text(jvm, "incident_of");
}

/* One that still runs matters more than any that has ended. */
static bool fills_sooner(const json_t *part, const json_t *other)
{
    if (is_running(part) != is_running(other))
        return is_running(part);
    return real_of(verdict_of(part), "full_in_ms") < real_of(verdict_of(other), "full_in_ms");
}

static char *say_full_first(const json_t *parts)
{
    const json_t *first = NULL;
    for (size_t i = 0; i < json_array_size(parts); i++) {
        const json_t *part = json_array_get(parts, i);
        if (json_is_number(json_object_get(verdict_of(part), "full_in_ms")) && (!first || fills_sooner(part, first)))
            first = part;
    }
    if (!first)
        return memory_format("%s", "");
    double ms = real_of(verdict_of(first), "full_in_ms");
    const char *target = client_text(first, "target");
    const json_t *jvm = json_object_get(first, "jvm");
    int64_t pid = client_number(jvm, "pid");
    if (strtoll(target, NULL, 10) == pid && !target[strspn(target, "0123456789")])
        target = client_text(jvm, "name");
    if (ms < 1000)
        return memory_format(" The heap of %s (pid %" PRId64 ") %s full.", target, pid,
                             is_running(first) ? "is" : "was");
    return memory_format(" The heap of %s (pid %" PRId64 ") %s full first, in about %s.", target, pid,
                         is_running(first) ? "is" : "would have been", units_duration(ms).text);
}

static char *say_growing(const json_t *parts, const json_t *row)
{
    char *full = say_full_first(parts);
    int64_t jvms = client_number(row, "jvms");
    char *text =
        memory_format("%s (%s) is growing in %" PRId64 " of %zu JVMs, by %s an hour%s.%s", client_text(row, "site"),
                      client_text(row, "class"), jvms, json_array_size(parts),
                      units_change(real_of(row, "bytes_per_hour"), real_of(row, "bytes_per_hour_error"), false).text,
                      jvms > 1 ? " in all" : "", full);
    free(full);
    return text;
}

/* Takes the text, and returns a longer one if `count` is not 0. */
static char *with_count(char *text, const char *what, size_t count, size_t all)
{
    if (count == 0)
        return text;
    char *longer = memory_format("%s%s%s %zu of %zu JVMs.", text, *text ? " " : "", what, count, all);
    free(text);
    return longer;
}

json_t *report_parts_verdict(const json_t *parts, const json_t *growing)
{
    size_t all = json_array_size(parts), settled = 0, outside = 0;
    for (size_t i = 0; i < all; i++) {
        const json_t *verdict = verdict_of(json_array_get(parts, i));
        settled += json_is_true(json_object_get(verdict, "settled"));
        outside += json_is_object(json_object_get(verdict, "outside_heap"));
    }
    const json_t *fastest = json_array_get(growing, 0);
    char *text = fastest ? say_growing(parts, fastest)
                         : with_count(memory_format("%s", ""), "No site has been growing in", settled, all);
    text = with_count(text, "The process grows outside the Java heap in", outside, all);
    text = with_count(text, "There is no verdict for", all - settled, all);
    const char *calm = settled == all ? "none" : "unsettled";
    char *alarm = alarm_of_parts(parts);
    json_t *verdict = json_pack("{s:s++, s:s, s:s?}", "sentence", alarm ? alarm : "", alarm ? " " : "", text, "answer",
                                fastest ? "growing" : calm, "pressure", alarm ? "some" : NULL);
    free(alarm);
    free(text);
    return verdict;
}
