#include "daemon/metrics/metrics_jvm.h"

#include "daemon/metrics/metrics_text.h"
#include "profile/leaks/leaks.h"
#include "profile/model/site.h"
#include "profile/model/totals.h"
#include "profile/util/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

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

struct metrics_jvm metrics_jvm_measure(const struct profile *profile, size_t sites_max, bool named)
{
    struct metrics_jvm jvm = {0};
    take_labels(&jvm, &profile->facts, named);
    take_facts(&jvm, &profile->facts);
    take_totals(&jvm, profile);
    take_sites(&jvm, profile, sites_max);
    return jvm;
}

void metrics_jvm_free(struct metrics_jvm *jvm)
{
    for (size_t i = 0; i < jvm->site_count; i++)
        free(jvm->sites[i].labels);
    free(jvm->sites);
    free(jvm->identity);
    free(jvm->labels);
    free(jvm->info_labels);
}
