#include "daemon/metrics/metrics_jvm.h"

#include "daemon/metrics/metrics_text.h"
#include "profile/leaks/leaks.h"
#include "profile/model/site.h"
#include "profile/model/totals.h"
#include "profile/util/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

/* Sizes are bytes, times are seconds, and growth is bytes a second. NAN stands for what is unknown. */
struct metrics_site {
    char *labels;
    double live, live_error, growth, growth_error, growing, undecided;
};

struct metrics_jvm {
    char *identity, *labels, *info_labels;
    double start_time, report_time, sampling;
    double heap_used, heap_committed, heap_max, heap_after_collection, resident;
    double live, live_error, young, allocated;
    double collections, old_collections, out_of_memory_errors;
    double gc_pauses, gc_paused, gc_pause_ratio;
    double samples, dropped_samples, evicted_samples, stackless_samples, agent_cpu, agent_memory;
    double growing_sites, growth, growth_error, until_full;
    struct metrics_site *sites; /* those that grow, fastest first, and then the largest */
    size_t site_count;
};

struct column {
    struct metrics_family family;
    size_t offset; /* of a double */
};

#define JVM(name, field, help)                                                                                         \
    {                                                                                                                  \
        {"jvm_" name, help}, offsetof(struct metrics_jvm, field)                                                       \
    }
#define SITE(name, field, help)                                                                                        \
    {                                                                                                                  \
        {"site_" name, help}, offsetof(struct metrics_site, field)                                                     \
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
    JVM("growing_sites", growing_sites, "Sites with the verdict growing, shown or not."),
    JVM("growth_bytes_per_second", growth, "Estimated growth of all growing sites together."),
    JVM("growth_error_bytes_per_second", growth_error, "Half the width of a 95% interval for that growth."),
    JVM("time_until_full_seconds", until_full, "Until the heap is full at that growth. Absent while no site grows."),
    {{0}, 0},
};

static const struct column site_columns[] = {
    SITE("live_bytes", live, "Estimated live bytes of one class allocated at one site."),
    SITE("live_error_bytes", live_error, "Half the width of a 95% interval for the site's live bytes."),
    SITE("growth_bytes_per_second", growth, "Estimated growth of the site's live bytes."),
    SITE("growth_error_bytes_per_second", growth_error, "Half the width of a 95% interval for the site's growth."),
    SITE("growing", growing, "1 when the site's verdict is growing."),
    SITE("undecided", undecided, "1 when the site's verdict is unknown: its growth may be uncollected garbage."),
    {{0}, 0},
};

static double per_second(double per_hour)
{
    return round(per_hour / LEAKS_HOUR_MS * 1e6) / 1e3;
}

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

static struct metrics_site site_of(const struct profile *profile, const struct leaks_row *row, const char *labels)
{
    const struct heap_origin *origin = &profile->origins[row->sums.origin];
    char site[SITE_TEXT_SIZE];
    site_text(&profile->symtab, origin->stack, NULL, site);
    return (struct metrics_site){
        .labels = metrics_text_labels(labels, "site", site, "class",
                                      symtab_string(&profile->symtab, origin->class_name), NULL),
        .live = round(row->sums.live.bytes),
        .live_error = round(estimate_error(&row->sums.live, &row->sums.basis)),
        .growth = per_second(row->rate.bytes_per_hour),
        .growth_error = per_second(row->rate.error),
        .growing = row->verdict == LEAKS_GROWING,
        .undecided = row->verdict == LEAKS_UNKNOWN,
    };
}

/* Ties are settled the same way at each scrape, so that series do not come and go. */
static int largest_first(const void *left, const void *right)
{
    const struct group_row *a = &((const struct leaks_row *)left)->sums, *b = &((const struct leaks_row *)right)->sums;
    if (a->live.bytes == b->live.bytes)
        return a->origin < b->origin ? -1 : a->origin > b->origin;
    return a->live.bytes > b->live.bytes ? -1 : 1;
}

static void take_sites(struct metrics_jvm *jvm, const struct profile *profile, size_t sites_max)
{
    struct leaks leaks = leaks_judge(profile, (struct leaks_options){0});
    jvm->growing_sites = (double)leaks.growing;
    jvm->growth = per_second(leaks.growth.bytes_per_hour);
    jvm->growth_error = per_second(leaks.growth.error);
    jvm->until_full = leaks.full_in_ms < 0 ? NAN : round(leaks.full_in_ms / 1e3);
    qsort(leaks.rows + leaks.growing, leaks.count - leaks.growing, sizeof *leaks.rows, largest_first);
    jvm->sites = memory_new(sites_max, sizeof *jvm->sites);
    for (size_t i = 0; i < leaks.count && jvm->site_count < sites_max; i++) {
        if (i < leaks.growing || leaks.rows[i].sums.live.samples > 0)
            jvm->sites[jvm->site_count++] = site_of(profile, &leaks.rows[i], jvm->labels);
    }
    leaks_free(&leaks);
}

static struct metrics_jvm measure(const struct profile *profile, size_t sites_max, bool named)
{
    struct metrics_jvm jvm = {0};
    take_labels(&jvm, &profile->facts, named);
    take_facts(&jvm, &profile->facts);
    take_totals(&jvm, profile);
    take_sites(&jvm, profile, sites_max);
    return jvm;
}

static void free_jvm(struct metrics_jvm *jvm)
{
    for (size_t i = 0; i < jvm->site_count; i++)
        free(jvm->sites[i].labels);
    free(jvm->sites);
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
    for (const struct column *column = site_columns; column->family.name; column++) {
        metrics_text_family(out, &column->family);
        for (size_t i = 0; i < count; i++) {
            for (size_t site = 0; site < jvms[i].site_count; site++)
                write_cell(out, column, jvms[i].sites[site].labels, &jvms[i].sites[site]);
        }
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
