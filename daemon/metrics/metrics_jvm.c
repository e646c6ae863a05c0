#include "daemon/metrics/metrics_jvm.h"

#include "daemon/metrics/metrics_leaks.h"
#include "daemon/metrics/metrics_text.h"
#include "profile/model/totals.h"
#include "profile/util/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

/* In the units of struct metrics_row. */
struct metrics_jvm {
    char *identity, *labels, *info_labels;
    double start_time, report_time, sampling;
    double heap_used, heap_committed, heap_max, heap_after_collection, resident;
    double parts[MEMORY_PARTS], direct_max, metaspace_max, memory_limit, memory_room, native;
    double live, live_error, young, allocated;
    double collections, old_collections, out_of_memory_errors;
    double gc_pauses, gc_paused, gc_pause_ratio;
    double samples, dropped_samples, evicted_samples, stackless_samples, agent_cpu, agent_memory;
    struct metrics_leaks leaks;
};

struct column {
    struct metrics_family family;
    size_t offset; /* of a double */
};

#define JVM(name, field, help)                                                                                         \
    {                                                                                                                  \
        {"jvm_" name, help}, offsetof(struct metrics_jvm, field)                                                       \
    }
#define ROW(name, field, help)                                                                                         \
    {                                                                                                                  \
        {name, help}, offsetof(struct metrics_row, field)                                                              \
    }

static const struct column jvm_columns[] = {
    JVM("start_time_seconds", start_time, "When the agent was loaded, since 1970."),
    JVM("last_report_time_seconds", report_time, "When the agent last reported, since 1970."),
    JVM("sampling", sampling, "1 while the agent samples, and 0 while it is stopped."),
    JVM("heap_used_bytes", heap_used, "The heap in use, garbage included."),
    JVM("heap_committed_bytes", heap_committed, "The heap that the JVM has committed."),
    JVM("heap_max_bytes", heap_max, "The most that the heap can hold."),
    JVM("heap_after_collection_bytes", heap_after_collection, "The heap in use after the last collection."),
    JVM("resident_bytes", resident, "Resident memory of the JVM's process."),
    JVM("heap_resident_bytes", parts[MEMORY_HEAP], "The part of the heap that is resident."),
    JVM("direct_bytes", parts[MEMORY_DIRECT], "Direct buffers, also dead ones that wait for a collection."),
    JVM("direct_max_bytes", direct_max, "The limit on direct buffers."),
    JVM("mapped_bytes", parts[MEMORY_MAPPED], "What mapped buffers span."),
    JVM("metaspace_bytes", parts[MEMORY_METASPACE], "Committed metaspace."),
    JVM("metaspace_max_bytes", metaspace_max, "The limit on metaspace. Absent with none."),
    JVM("classes", parts[MEMORY_CLASSES], "Loaded classes."),
    JVM("class_loaders", parts[MEMORY_LOADERS], "Class loaders that have not been collected."),
    JVM("code_cache_bytes", parts[MEMORY_CODE], "The resident part of the code cache."),
    JVM("threads", parts[MEMORY_THREADS], "Threads of the process."),
    JVM("stack_bytes", parts[MEMORY_STACKS], "The resident part of their stacks."),
    JVM("malloc_bytes", parts[MEMORY_MALLOC], "Memory of malloc that is in use, besides direct buffers."),
    JVM("malloc_free_bytes", parts[MEMORY_MALLOC_FREE], "Memory that has been freed, and that malloc keeps."),
    JVM("files_resident_bytes", parts[MEMORY_FILES], "Resident pages of libraries and mapped files."),
    JVM("unexplained_resident_bytes", parts[MEMORY_OTHER], "What all those parts leave of the resident memory."),
    JVM("memory_limit_bytes", memory_limit, "The limit of the container. Absent with none."),
    JVM("memory_room_bytes", memory_room, "What is left of that limit, with the cache that the kernel can drop."),
    JVM("native_sampling", native, "1 while direct buffers and native memory are sampled."),
    JVM("live_bytes", live, "Estimated bytes that have survived a collection and were not found dead."),
    JVM("live_error_bytes", live_error, "Half the width of a 95% interval for the live bytes."),
    JVM("young_bytes", young, "Estimated bytes that no collection has examined yet."),
    JVM("allocated_bytes_total", allocated, "Estimated bytes allocated."),
    JVM("collections_total", collections, "Collections that examined samples."),
    JVM("old_collections_total", old_collections, "Collections that included the old generation."),
    JVM("gc_pauses_total", gc_pauses, "Pauses of the garbage collector."),
    JVM("gc_pause_seconds_total", gc_paused, "Time in those pauses."),
    JVM("gc_pause_ratio", gc_pause_ratio, "The share of the last ten seconds that those pauses took, from 0 to 1."),
    JVM("out_of_memory_errors_total", out_of_memory_errors, "OutOfMemoryErrors that the JVM has thrown."),
    JVM("samples_total", samples, "Samples behind the allocated bytes."),
    JVM("dropped_samples_total", dropped_samples, "Samples that were taken and are missing from the totals."),
    JVM("evicted_samples_total", evicted_samples, "Samples that the cap on tracked samples took."),
    JVM("stackless_samples_total", stackless_samples, "Samples that count under (no stack), for want of room."),
    JVM("agent_cpu_seconds_total", agent_cpu, "CPU time of the agent."),
    JVM("agent_memory_bytes", agent_memory, "Memory of the agent."),
    JVM("confirmed_findings", leaks.confirmed_findings, "Leaks that are confirmed, shown or not."),
    JVM("growing_sites", leaks.growing_sites, "Sites that are growing, shown or not."),
    JVM("growth_bytes_per_second", leaks.growth, "Estimated growth of the heap in all confirmed findings together."),
    JVM("growth_error_bytes_per_second", leaks.growth_error, "Half the width of a 95% interval for that growth."),
    JVM("time_until_full_seconds", leaks.until_full, "Until the heap is full at that growth. Absent with no leak."),
    {{0}, 0},
};

static const struct column finding_columns[] = {
    ROW("finding_confirmed", growing, "1 for a leak, and 0 for growth that may be uncollected garbage."),
    ROW("finding_bytes", live, "What the finding holds, over all its sites."),
    ROW("finding_error_bytes", live_error, "Half the width of a 95% interval for the finding's bytes."),
    ROW("finding_growth_bytes_per_second", growth, "Estimated growth of the finding's bytes."),
    ROW("finding_growth_error_bytes_per_second", growth_error, "Half the width of a 95% interval for that growth."),
    ROW("finding_time_until_limit_seconds", until_limit, "Until the first limit that it reaches. Absent with none."),
    {{0}, 0},
};

static const struct column site_columns[] = {
    ROW("site_live_bytes", live, "Estimated live bytes of one class allocated at one site."),
    ROW("site_live_error_bytes", live_error, "Half the width of a 95% interval for the site's live bytes."),
    ROW("site_growth_bytes_per_second", growth, "Estimated growth of the site's live bytes."),
    ROW("site_growth_error_bytes_per_second", growth_error, "Half the width of a 95% interval for the site's growth."),
    ROW("site_growing", growing, "1 when the site's verdict is growing, or it is the main site of a leak."),
    ROW("site_undecided", undecided, "1 when the site's verdict is unknown: its growth may be uncollected garbage."),
    {{0}, 0},
};

/* For a fact that is 0 while it is unknown. */
static double known(int64_t value)
{
    return value > 0 ? (double)value : NAN;
}

char *metrics_jvm_identity(const struct jvm_info *facts)
{
    char pid[24];
    snprintf(pid, sizeof pid, "%" PRId64, facts->pid);
    return metrics_text_labels("", "jvm_id", facts->id, "pid", pid, "service_name", facts->name, NULL);
}

static void take_labels(struct metrics_jvm *jvm, const struct jvm_info *facts, bool named)
{
    char uid[24];
    snprintf(uid, sizeof uid, "%" PRId64, facts->uid);
    jvm->identity = metrics_jvm_identity(facts);
    jvm->labels = metrics_text_labels(named ? jvm->identity : "", NULL);
    jvm->info_labels = metrics_text_labels(jvm->labels, "uid", uid, "java_version", facts->java_version, "java_vendor",
                                           facts->java_vendor, "attached", facts->attached ? "true" : "false", NULL);
    const char *const places[][2] = {
        {"container_id", facts->container_id}, {"jvm_pod", facts->pod}, {"jvm_namespace", facts->pod_namespace}};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        if (!*places[i][1])
            continue;
        char *more = metrics_text_labels(jvm->info_labels, places[i][0], places[i][1], NULL);
        free(jvm->info_labels);
        jvm->info_labels = more;
    }
}

static void take_facts(struct metrics_jvm *jvm, const struct jvm_info *facts)
{
    jvm->start_time = known(facts->start_ms) / 1e3;
    jvm->report_time = known(facts->time_ms) / 1e3;
    jvm->sampling = (double)facts->sampling;
    jvm->heap_used = known(facts->heap_used_bytes);
    jvm->heap_committed = known(facts->heap_committed_bytes);
    jvm->heap_max = known(facts->heap_max_bytes);
    jvm->heap_after_collection = known(facts->heap_after_collection_bytes);
    jvm->resident = known(facts->resident_bytes);
    struct memory_parts parts = memory_parts_of(facts);
    for (size_t i = 0; i < MEMORY_PARTS; i++)
        jvm->parts[i] = facts->memory_ms > 0 ? (double)parts.of[i] : NAN;
    jvm->direct_max = known(facts->direct_max_bytes);
    jvm->metaspace_max = known(facts->metaspace_max_bytes);
    jvm->memory_limit = known(facts->memory_limit_bytes);
    jvm->memory_room = facts->memory_limit_bytes > 0 ? (double)facts->memory_room_bytes : NAN;
    jvm->native = (double)facts->native;
    jvm->collections = (double)facts->collections;
    jvm->old_collections = (double)facts->old_collections;
    jvm->out_of_memory_errors = (double)facts->out_of_memory_errors;
    jvm->gc_pauses = (double)facts->gc_pauses;
    jvm->gc_paused = (double)facts->gc_pause_ms / 1e3;
    jvm->gc_pause_ratio = (double)facts->gc_pause_permille / 1e3;
    jvm->stackless_samples = (double)facts->stackless_samples;
    jvm->dropped_samples = (double)facts->dropped_samples;
    jvm->evicted_samples = (double)facts->evicted_samples;
    jvm->agent_cpu = (double)facts->agent_cpu_ns / 1e9;
    jvm->agent_memory = known(facts->agent_bytes);
}

static void take_totals(struct metrics_jvm *jvm, const struct profile *profile)
{
    struct totals totals = totals_of(profile);
    jvm->live = round(totals.live.bytes);
    jvm->live_error = round(estimate_error(&totals.live, &totals.basis));
    jvm->young = round(totals.young.bytes);
    jvm->allocated = round(totals.allocated.bytes);
    jvm->samples = (double)totals.allocated.samples;
}

static struct metrics_jvm measure(const struct profile *profile, size_t sites_max, bool named)
{
    struct metrics_jvm jvm = {0};
    take_labels(&jvm, &profile->facts, named);
    take_facts(&jvm, &profile->facts);
    take_totals(&jvm, profile);
    jvm.leaks = metrics_leaks_measure(profile, jvm.labels, sites_max);
    return jvm;
}

static void free_jvm(struct metrics_jvm *jvm)
{
    metrics_leaks_free(&jvm->leaks);
    free(jvm->identity);
    free(jvm->labels);
    free(jvm->info_labels);
}

static void write_cell(FILE *out, const struct column *column, const char *labels, const void *row)
{
    double value = 0;
    memcpy(&value, (const char *)row + column->offset, sizeof value);
    metrics_text_series(out, &column->family, labels, value);
}

static void write_rows(FILE *out, const struct column *column, struct metrics_rows rows)
{
    for (size_t i = 0; i < rows.count; i++)
        write_cell(out, column, rows.items[i].labels, &rows.items[i]);
}

static void write_jvms(FILE *out, const struct metrics_jvm *jvms, size_t count)
{
    static const struct metrics_family info = {"jvm_info", "Always 1. The labels describe a running JVM."};
    metrics_text_family(out, &info);
    for (size_t i = 0; i < count; i++)
        metrics_text_series(out, &info, jvms[i].info_labels, 1);
    for (const struct column *column = jvm_columns; column->family.name; column++) {
        metrics_text_family(out, &column->family);
        for (size_t i = 0; i < count; i++)
            write_cell(out, column, jvms[i].labels, &jvms[i]);
    }
    for (const struct column *column = finding_columns; column->family.name; column++) {
        metrics_text_family(out, &column->family);
        for (size_t i = 0; i < count; i++)
            write_rows(out, column, jvms[i].leaks.findings);
    }
    for (const struct column *column = site_columns; column->family.name; column++) {
        metrics_text_family(out, &column->family);
        for (size_t i = 0; i < count; i++)
            write_rows(out, column, jvms[i].leaks.sites);
    }
}

/* The format wants all series of a family together, so every JVM is measured before any is written. */
void metrics_jvm_write(const struct profile *const *profiles, size_t count, size_t sites_max, bool named, FILE *out)
{
    struct metrics_jvm *jvms = memory_new(count, sizeof *jvms);
    for (size_t i = 0; i < count; i++)
        jvms[i] = measure(profiles[i], sites_max, named);
    if (!named)
        fprintf(out, "# All series are of the JVM {%s}\n", jvms[0].identity);
    write_jvms(out, jvms, count);
    for (size_t i = 0; i < count; i++)
        free_jvm(&jvms[i]);
    free(jvms);
}
