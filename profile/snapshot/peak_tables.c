/* These tables follow `origins`, and `peaks` is the first of them, so each row is checked as it is read. */
#include "profile/snapshot/peak_tables.h"

#include "profile/util/memory.h"

/* Where a peak keeps a sample. */
enum list {
    LIST_GONE,
    LIST_RECENT,
    LIST_FREQUENT,
};

static size_t count_one(const struct peak *peak)
{
    (void)peak;
    return 1;
}

static size_t count_totals(const struct peak *peak)
{
    return peak->total_count;
}

static size_t count_samples(const struct peak *peak)
{
    return peak->gone.count + peak->recent.count + peak->frequent.count;
}

static size_t rows_of(const struct peak *peak, size_t (*count)(const struct peak *))
{
    return peak ? count(peak) : 0;
}

static size_t count_rows(const struct profile *profile, size_t (*count)(const struct peak *))
{
    return rows_of(profile->peaks[PEAK_LIVE], count) + rows_of(profile->peaks[PEAK_BURST], count);
}

/* Writes the kind of the peak that a row belongs to, and makes `*row` count from that peak's first. */
static const struct peak *put_kind(struct snapshot_out *out, size_t *row, size_t (*count)(const struct peak *))
{
    size_t first = rows_of(out->profile->peaks[PEAK_LIVE], count);
    enum peak_kind kind = *row < first ? PEAK_LIVE : PEAK_BURST;
    if (kind == PEAK_BURST)
        *row -= first;
    hprof_put(out->writer, 1, kind);
    return out->profile->peaks[kind];
}

/* NULL if there is no such peak. */
static struct peak *get_kind(struct snapshot_in *in)
{
    uint64_t kind = hprof_get(in->reader, 1);
    struct peak *peak = kind < PEAK_KINDS ? in->profile->peaks[kind] : NULL;
    hprof_require(in->reader, peak != NULL, "a part of a peak has no peak");
    return peak;
}

static bool is_origin(struct snapshot_in *in, uint32_t origin)
{
    return hprof_require(in->reader, origin < in->profile->origin_keys.count,
                         "a part of a peak has no stack and class");
}

size_t snapshot_count_peaks(const struct profile *profile)
{
    return count_rows(profile, count_one);
}

void snapshot_put_peak(struct snapshot_out *out, size_t row)
{
    const struct peak *peak = put_kind(out, &row, count_one);
    for (size_t i = 0; i < JVM_INFO_PEAK_FACTS; i++)
        hprof_put(out->writer, 8, (uint64_t)peak->facts[i]);
    hprof_put_double(out->writer, peak->live_bytes);
    snapshot_put_estimate(out, &peak->collected);
}

void snapshot_get_peak(struct snapshot_in *in)
{
    uint64_t kind = hprof_get(in->reader, 1);
    if (!hprof_require(in->reader, kind < PEAK_KINDS && !in->profile->peaks[kind], "a peak is of no kind, or repeated"))
        return;
    struct peak *peak = in->profile->peaks[kind] = memory_new(1, sizeof *peak);
    for (size_t i = 0; i < JVM_INFO_PEAK_FACTS; i++)
        peak->facts[i] = snapshot_get_count(in);
    peak->live_bytes = snapshot_get_sum(in);
    peak->collected = snapshot_get_estimate(in);
}

size_t snapshot_count_peak_totals(const struct profile *profile)
{
    return count_rows(profile, count_totals);
}

void snapshot_put_peak_total(struct snapshot_out *out, size_t row)
{
    const struct peak *peak = put_kind(out, &row, count_totals);
    const struct peak_total *total = &peak->totals[row];
    hprof_put(out->writer, 4, total->origin);
    snapshot_put_estimate(out, &total->allocated);
    hprof_put_double(out->writer, total->held_bytes);
    hprof_put_double(out->writer, total->burst_bytes);
}

void snapshot_get_peak_total(struct snapshot_in *in)
{
    struct peak *peak = get_kind(in);
    struct peak_total total = {.origin = (uint32_t)hprof_get(in->reader, 4)};
    total.allocated = snapshot_get_estimate(in);
    total.held_bytes = snapshot_get_sum(in);
    total.burst_bytes = snapshot_get_sum(in);
    if (peak && is_origin(in, total.origin))
        peak_add_total(peak, &total);
}

size_t snapshot_count_peak_samples(const struct profile *profile)
{
    return count_rows(profile, count_samples);
}

static void put_listed(struct snapshot_out *out, enum list list, const struct heap_death *death)
{
    hprof_put(out->writer, 1, list);
    snapshot_put_death(out, death);
}

void snapshot_put_peak_sample(struct snapshot_out *out, size_t row)
{
    const struct peak *peak = put_kind(out, &row, count_samples);
    size_t gone = peak->gone.count, recent = peak->recent.count;
    if (row < gone)
        put_listed(out, LIST_GONE, &(struct heap_death){.sample = peak->gone.items[row]});
    else if (row < gone + recent)
        put_listed(out, LIST_RECENT, &peak->recent.items[row - gone]);
    else
        put_listed(out, LIST_FREQUENT, &peak->frequent.items[row - gone - recent]);
}

void snapshot_get_peak_sample(struct snapshot_in *in)
{
    struct peak *peak = get_kind(in);
    uint64_t list = hprof_get(in->reader, 1);
    struct heap_death death;
    if (!snapshot_get_death(in, &death) || !peak || !is_origin(in, death.sample.origin) ||
        !hprof_require(in->reader, list <= LIST_FREQUENT, "a sample of a peak is in no list"))
        return;
    if (list == LIST_GONE)
        heap_samples_push(&peak->gone, &death.sample);
    else
        heap_deaths_push(list == LIST_RECENT ? &peak->recent : &peak->frequent, &death);
}
