#include "profile/snapshot/sample_tables.h"

#include "profile/snapshot/history_tables.h"
#include "profile/snapshot/holders_tables.h"
#include "profile/snapshot/peak_tables.h"
#include "profile/snapshot/thread_tables.h"

#include <math.h>

enum {
    ORIGIN_SIZE = 9 + SNAPSHOT_ESTIMATE_SIZE,
    DOUBT_SIZE = 4 + 1 + 8,
    DEATH_SIZE = 8 + SNAPSHOT_SAMPLE_SIZE,
};

/* Far above any true sum, and low enough that sums of these stay finite. */
#define SUM_MAX 1e200

int64_t snapshot_get_count(struct snapshot_in *in)
{
    uint64_t count = hprof_get(in->reader, 8);
    return hprof_require(in->reader, count <= INT64_MAX, "a size, count or time is negative") ? (int64_t)count : 0;
}

double snapshot_get_sum(struct snapshot_in *in)
{
    double sum = hprof_get_double(in->reader);
    hprof_require(in->reader, sum >= 0 && sum <= SUM_MAX, "a total is out of range");
    return sum;
}

void snapshot_put_estimate(struct snapshot_out *out, const struct estimate *estimate)
{
    hprof_put(out->writer, 8, estimate->samples);
    hprof_put_double(out->writer, estimate->bytes);
    hprof_put_double(out->writer, estimate->objects);
    hprof_put_double(out->writer, estimate->variance);
}

struct estimate snapshot_get_estimate(struct snapshot_in *in)
{
    struct estimate estimate = {.samples = (uint64_t)snapshot_get_count(in)};
    estimate.bytes = snapshot_get_sum(in);
    estimate.objects = snapshot_get_sum(in);
    estimate.variance = snapshot_get_sum(in);
    return estimate;
}

void snapshot_put_sample(struct snapshot_out *out, const struct heap_sample *sample)
{
    hprof_put(out->writer, 8, sample->number);
    hprof_put(out->writer, 8, sample->size);
    hprof_put(out->writer, 8, (uint64_t)sample->birth_ms);
    hprof_put(out->writer, 4, sample->origin);
    hprof_put(out->writer, 4, snapshot_out_string_name(out, sample->thread));
    hprof_put(out->writer, 4, (uint32_t)sample->length);
    hprof_put(out->writer, 4, sample->birth_collections);
    hprof_put_float(out->writer, sample->weight);
    hprof_put_float(out->writer, sample->live_weight);
}

static struct heap_sample get_sample_row(struct snapshot_in *in)
{
    struct heap_sample sample = {.number = (uint64_t)snapshot_get_count(in)};
    sample.size = (uint64_t)snapshot_get_count(in);
    sample.birth_ms = snapshot_get_count(in);
    sample.origin = (uint32_t)hprof_get(in->reader, 4);
    sample.thread = profile_pool_of(in->profile, snapshot_in_string(in, hprof_get(in->reader, 4)));
    sample.length = (int32_t)hprof_get(in->reader, 4);
    sample.birth_collections = (uint32_t)hprof_get(in->reader, 4);
    sample.weight = hprof_get_float(in->reader);
    sample.live_weight = hprof_get_float(in->reader);
    return sample;
}

static bool is_weight(float weight)
{
    return isfinite(weight) && weight >= 1;
}

static bool check_sample(struct snapshot_in *in, const struct heap_sample *sample)
{
    hprof_require(in->reader, sample->length >= -1, "an array's length is negative");
    return hprof_require(in->reader, is_weight(sample->weight) && is_weight(sample->live_weight),
                         "a sample's weight is out of range");
}

void snapshot_get_sample(struct snapshot_in *in)
{
    struct heap_samples *samples = &in->profile->samples;
    struct heap_sample sample = get_sample_row(in);
    const struct heap_sample *last = samples->count > 0 ? &samples->items[samples->count - 1] : NULL;
    if (last && sample.number == last->number && sample.weight == 0 && sample.live_weight == 0)
        return;
    if (check_sample(in, &sample) &&
        hprof_require(in->reader, !last || sample.number > last->number, "its samples are out of order"))
        heap_samples_push(samples, &sample);
}

void snapshot_put_death(struct snapshot_out *out, const struct heap_death *death)
{
    hprof_put(out->writer, 8, (uint64_t)death->death_ms);
    snapshot_put_sample(out, &death->sample);
}

bool snapshot_get_death(struct snapshot_in *in, struct heap_death *death)
{
    death->death_ms = snapshot_get_count(in);
    death->sample = get_sample_row(in);
    return check_sample(in, &death->sample);
}

static void get_death(struct snapshot_in *in, struct heap_deaths *deaths)
{
    struct heap_death death;
    if (snapshot_get_death(in, &death))
        heap_deaths_push(deaths, &death);
}

static size_t count_origins(const struct profile *profile)
{
    return profile->origin_keys.count;
}

static void put_origin(struct snapshot_out *out, size_t row)
{
    const struct heap_origin *origin = &out->profile->origins[row];
    hprof_put(out->writer, 4, out->traces[origin->stack]);
    hprof_put(out->writer, 1, symtab_stack(&out->profile->symtab, origin->stack).truncated);
    hprof_put(out->writer, 4, snapshot_out_string_name(out, origin->class_name));
    snapshot_put_estimate(out, &origin->allocated);
}

static void get_origin(struct snapshot_in *in)
{
    uint64_t trace = hprof_get(in->reader, 4);
    uint32_t stack = snapshot_in_stack(in, trace, hprof_get(in->reader, 1) != 0);
    uint32_t class_name = snapshot_in_string(in, hprof_get(in->reader, 4));
    uint32_t row = in->profile->origin_keys.count;
    uint32_t origin = profile_add_origin(in->profile, stack, class_name);
    hprof_require(in->reader, origin == row, "a stack and class have two totals");
    in->profile->origins[origin].allocated = snapshot_get_estimate(in);
}

/* A row for each origin, if any has something to say. */
static size_t count_doubts(const struct profile *profile)
{
    for (uint32_t i = 0; i < profile->origin_keys.count; i++) {
        if (profile->origins[i].unsettled || profile->origins[i].untracked_bytes > 0)
            return profile->origin_keys.count;
    }
    return 0;
}

static void put_doubt(struct snapshot_out *out, size_t row)
{
    hprof_put(out->writer, 4, row);
    hprof_put(out->writer, 1, out->profile->origins[row].unsettled);
    hprof_put_double(out->writer, out->profile->origins[row].untracked_bytes);
}

static void get_doubt(struct snapshot_in *in)
{
    uint64_t row = hprof_get(in->reader, 4);
    if (!hprof_require(in->reader, row < in->profile->origin_keys.count, "a doubt has no stack and class"))
        return;
    in->profile->origins[row].unsettled = hprof_get(in->reader, 1) != 0;
    in->profile->origins[row].untracked_bytes = snapshot_get_sum(in);
}

/* They are the last of the samples. */
static size_t count_young(const struct profile *profile)
{
    return profile->samples.count - heap_samples_below(&profile->samples, (uint64_t)profile->facts.examined_below);
}

static void put_young(struct snapshot_out *out, size_t row)
{
    const struct heap_samples *samples = &out->profile->samples;
    snapshot_put_sample(out, &samples->items[samples->count - count_young(out->profile) + row]);
}

static size_t count_recent(const struct profile *profile)
{
    return profile->recent.count;
}

static void put_recent(struct snapshot_out *out, size_t row)
{
    snapshot_put_death(out, &out->profile->recent.items[row]);
}

static void get_recent(struct snapshot_in *in)
{
    get_death(in, &in->profile->recent);
}

static size_t count_frequent(const struct profile *profile)
{
    return profile->frequent.count;
}

static void put_frequent(struct snapshot_out *out, size_t row)
{
    snapshot_put_death(out, &out->profile->frequent.items[row]);
}

static void get_frequent(struct snapshot_in *in)
{
    get_death(in, &in->profile->frequent);
}

static size_t count_collected(const struct profile *profile)
{
    (void)profile;
    return 1;
}

static void put_collected(struct snapshot_out *out, size_t row)
{
    (void)row;
    snapshot_put_estimate(out, &out->profile->collected);
}

static void get_collected(struct snapshot_in *in)
{
    in->profile->collected = snapshot_get_estimate(in);
}

const struct snapshot_table snapshot_tables[] = {
    {"origins", ORIGIN_SIZE, count_origins, put_origin, get_origin},
    {"originDoubts", DOUBT_SIZE, count_doubts, put_doubt, get_doubt},
    {"young", SNAPSHOT_SAMPLE_SIZE, count_young, put_young, snapshot_get_sample},
    {"recent", DEATH_SIZE, count_recent, put_recent, get_recent},
    {"frequent", DEATH_SIZE, count_frequent, put_frequent, get_frequent},
    {"collected", SNAPSHOT_ESTIMATE_SIZE, count_collected, put_collected, get_collected},
    {"historySites", SNAPSHOT_HISTORY_SITE_SIZE, snapshot_count_history_sites, snapshot_put_history_site,
     snapshot_get_history_site},
    {"historyPoints", SNAPSHOT_HISTORY_POINT_SIZE, snapshot_count_history_points, snapshot_put_history_point,
     snapshot_get_history_point},
    {"historyCells", SNAPSHOT_HISTORY_CELL_SIZE, snapshot_count_history_cells, snapshot_put_history_cell,
     snapshot_get_history_cell},
    {"historyTurnover", SNAPSHOT_HISTORY_TURNOVER_SIZE, snapshot_count_history_cells, snapshot_put_history_turnover,
     snapshot_get_history_turnover},
    {"peaks", SNAPSHOT_PEAK_SIZE, snapshot_count_peaks, snapshot_put_peak, snapshot_get_peak},
    {"peakTotals", SNAPSHOT_PEAK_TOTAL_SIZE, snapshot_count_peak_totals, snapshot_put_peak_total,
     snapshot_get_peak_total},
    {"peakSamples", SNAPSHOT_PEAK_SAMPLE_SIZE, snapshot_count_peak_samples, snapshot_put_peak_sample,
     snapshot_get_peak_sample},
    {"threads", SNAPSHOT_THREAD_TOTAL_SIZE, snapshot_threads_count, snapshot_threads_put, snapshot_threads_get},
    {"holderSearch", SNAPSHOT_SEARCH_SIZE, snapshot_count_searches, snapshot_put_search, snapshot_get_search},
    {"holderSites", SNAPSHOT_HOLDER_SITE_SIZE, snapshot_count_holder_sites, snapshot_put_holder_site,
     snapshot_get_holder_site},
    {"holderLinks", SNAPSHOT_HOLDER_LINK_SIZE, snapshot_count_holder_links, snapshot_put_holder_link,
     snapshot_get_holder_link},
    {"holderChains", SNAPSHOT_HOLDER_CHAIN_SIZE, snapshot_count_holder_chains, snapshot_put_holder_chain,
     snapshot_get_holder_chain},
    {0},
};

static void check_origin(struct snapshot_in *in, const struct heap_sample *sample)
{
    hprof_require(in->reader, sample->origin < in->profile->origin_keys.count, "a sample has no stack and class");
}

void snapshot_tables_check(struct snapshot_in *in)
{
    const struct profile *profile = in->profile;
    for (size_t i = 0; i < profile->samples.count; i++)
        check_origin(in, &profile->samples.items[i]);
    for (size_t i = 0; i < profile->recent.count; i++)
        check_origin(in, &profile->recent.items[i].sample);
    for (size_t i = 0; i < profile->frequent.count; i++)
        check_origin(in, &profile->frequent.items[i].sample);
}
