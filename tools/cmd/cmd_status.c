#include "tools/cli/command.h"
#include "tools/client/target.h"
#include "tools/notes/alarm.h"
#include "tools/view/ranking.h"

#include <inttypes.h>

#define LINE(label, format, ...) layout_paragraph(stdout, 13, "%-13s" format, label, __VA_ARGS__)

static struct words size_at(const json_t *object, const char *key)
{
    return units_size((double)client_number(object, key));
}

/* The time from the moment at `key` until the last report. */
static struct words age_at(const json_t *jvm, const json_t *object, const char *key)
{
    return units_duration((double)client_number(jvm, "time_ms") - (double)client_number(object, key));
}

static void print_jvm(const json_t *jvm)
{
    LINE("JVM", "%s, pid %" PRId64 ", id %s", client_text(jvm, "name"), client_number(jvm, "pid"),
         client_text(jvm, "id"));
    LINE("State", "%s; watched for %s, last report at %s", client_text(jvm, "state"), age_at(jvm, jvm, "start_ms").text,
         units_time(client_number(jvm, "time_ms")).text);
    LINE("Java", "%s, %s (%s)", client_text(jvm, "java_version"), client_text(jvm, "vm_name"),
         client_text(jvm, "java_vendor"));
}

static void print_heap(const json_t *jvm, const json_t *totals)
{
    LINE("Heap", "%s used, %s committed, %s at most", size_at(totals, "heap_used_bytes").text,
         size_at(totals, "heap_committed_bytes").text, size_at(totals, "heap_max_bytes").text);
    if (client_number(totals, "collections") > 0) {
        LINE("Collections", "%" PRId64 "; the last, %s earlier, left %s in use", client_number(totals, "collections"),
             age_at(jvm, totals, "collection_ms").text, size_at(totals, "heap_after_collection_bytes").text);
        LINE("Live", "%s", view_total(totals, "live", "live_samples").text);
    } else {
        LINE("Collections", "%s", "none, so nothing counts as live");
    }
    if (client_number(totals, "gc_pauses") > 0)
        LINE("GC pauses", "%s of the last 10 s; %" PRId64 " so far, for %s in all",
             alarm_pause_share((double)client_number(totals, "gc_pause_permille"), 1000).text,
             client_number(totals, "gc_pauses"), units_duration((double)client_number(totals, "gc_pause_ms")).text);
    LINE("Young", "%s", view_total(totals, "young", "young_samples").text);
    LINE("Allocated", "%s in %s", view_total(totals, "alloc", "samples").text,
         age_at(jvm, totals, "totals_since_ms").text);
}

static void print_agent(const json_t *agent, const json_t *totals)
{
    LINE("Sampling", "%s; interval %s, rate %" PRId64 ", depth %" PRId64,
         json_is_true(json_object_get(agent, "sampling")) ? "on" : "stopped", size_at(agent, "interval").text,
         client_number(agent, "rate"), client_number(agent, "depth"));
    if (client_number(agent, "jvm_interval") < client_number(agent, "interval"))
        LINE("", "oversampling: the JVM's own interval is %s", size_at(agent, "jvm_interval").text);
    LINE("Samples", "%" PRId64 " taken: %" PRId64 " live, %" PRId64 " young, %" PRId64 " collected",
         client_number(totals, "samples"), client_number(totals, "live_samples"),
         client_number(totals, "young_samples"), client_number(totals, "collected_samples"));
    LINE("Means", "%s between samples (the effective interval), %.1f frames in a stack",
         size_at(totals, "mean_interval_bytes").text, json_number_value(json_object_get(totals, "mean_depth")));
    LINE("Losses", "%" PRId64 " dropped, %" PRId64 " evicted, %" PRId64 " without a stack",
         client_number(totals, "dropped_samples"), client_number(totals, "evicted_samples"),
         client_number(totals, "stackless_samples"));
    LINE("Agent", "%s of memory; %.2f%% of the process's CPU (%s of %s)", size_at(agent, "agent_bytes").text,
         100 * json_number_value(json_object_get(agent, "cpu_share")),
         units_duration((double)client_number(agent, "agent_cpu_ns") / 1e6).text,
         units_duration((double)client_number(agent, "process_cpu_ns") / 1e6).text);
}

static int show_status(const struct options *options)
{
    json_t *summary = NULL;
    int status = target_summary(options, &summary);
    if (status != EXIT_DONE)
        return status;
    if (options->text[OPTION_JSON]) {
        view_dump(summary, stdout);
    } else {
        const json_t *jvm = json_object_get(summary, "jvm"), *totals = json_object_get(summary, "totals");
        alarm_print(summary, stdout);
        print_jvm(jvm);
        print_heap(jvm, totals);
        print_agent(json_object_get(summary, "agent"), totals);
        view_print_summary_notes(summary, stdout);
    }
    json_decref(summary);
    return EXIT_DONE;
}

const struct command cmd_status = {
    .name = "status",
    .summary = "show a JVM's settings, heap and counters",
    .details = "Shows a JVM's settings, heap and counters, and anything that was dropped.",
    .syntax = {OPERANDS_TARGET, TAKES_CLIENT},
    .run = show_status,
};
