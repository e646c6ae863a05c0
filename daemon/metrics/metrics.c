#include "daemon/metrics/metrics.h"

#include "daemon/metrics/metrics_daemon.h"
#include "daemon/metrics/metrics_jvm.h"
#include "daemon/metrics/metrics_text.h"
#include "profile/util/memory.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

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

static void write_cell(FILE *out, const struct column *column, const char *labels, const void *row)
{
    double value = 0;
    memcpy(&value, (const char *)row + column->offset, sizeof value);
    metrics_text_series(out, &column->family, labels, value);
}

/* The format wants all series of a family together, so every JVM is measured before any is written. */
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

void metrics_write(const struct registry *registry, const struct jvm *only, bool named, FILE *out)
{
    struct metrics_jvm *jvms = NULL;
    size_t count = 0, capacity = 0;
    for (const struct jvm *jvm = registry->jvms; jvm; jvm = jvm->next) {
        if (jvm->ended || (only && jvm != only))
            continue;
        jvms = memory_grow(jvms, &capacity, count + 1, sizeof *jvms);
        jvms[count++] = metrics_jvm_measure(store_settle(jvm->store), registry->conf->metrics_sites, named);
    }
    if (!only)
        metrics_daemon_write(registry, out);
    if (count > 0 && !named)
        fprintf(out, "# All series are of the JVM {%s}\n", jvms[0].identity);
    if (count > 0)
        write_jvms(out, jvms, count);
    for (size_t i = 0; i < count; i++)
        metrics_jvm_free(&jvms[i]);
    free(jvms);
}
