#include "profile/snapshot/outside_tables.h"

#include <math.h>

enum {
    SAMPLE_SIZE = 1 + 4 + 3 * 8 + 4,
    TOTAL_SIZE = 1 + 4 + ROW_ESTIMATE_SIZE,
    MEMORY_SIZE = 2 + 8 * MEMORY_PARTS,
};

static size_t samples_in(const struct outside_kind *kind)
{
    return kind->samples.count;
}

static size_t totals_in(const struct outside_kind *kind)
{
    return kind->allocated_count;
}

static size_t count_all(const struct profile *profile, size_t (*rows_in)(const struct outside_kind *))
{
    size_t count = 0;
    for (size_t i = 0; i < WIRE_KINDS; i++)
        count += rows_in(&profile->outside.kinds[i]);
    return count;
}

/* Writes the kind of a row, and makes `*row` an index in that. */
static const struct outside_kind *put_kind(struct encoder *out, const struct profile *profile, size_t *row,
                                           size_t (*rows_in)(const struct outside_kind *))
{
    const struct outside_kind *kind = profile->outside.kinds;
    for (; *row >= rows_in(kind); kind++)
        *row -= rows_in(kind);
    hprof_put(out->writer, 1, (uint64_t)(kind - profile->outside.kinds));
    return kind;
}

/* NULL in a damaged file, and for a kind of a later release. */
static struct outside_kind *get_kind(struct decoder *in, struct profile *profile, uint32_t *origin)
{
    uint64_t kind = hprof_get(in->reader, 1);
    *origin = (uint32_t)hprof_get(in->reader, 4);
    bool known = hprof_require(in->reader, *origin < profile->origin_keys.count, "a sample has no stack and class");
    return known && kind < WIRE_KINDS ? &profile->outside.kinds[kind] : NULL;
}

static size_t count_samples(const struct profile *profile)
{
    return count_all(profile, samples_in);
}

static void put_sample(struct encoder *out, const struct profile *profile, size_t row)
{
    const struct outside_kind *kind = put_kind(out, profile, &row, samples_in);
    const struct heap_sample *sample = &kind->samples.items[row];
    hprof_put(out->writer, 4, sample->origin);
    hprof_put(out->writer, 8, sample->number);
    hprof_put(out->writer, 8, sample->size);
    hprof_put(out->writer, 8, (uint64_t)sample->birth_ms);
    hprof_put_float(out->writer, sample->live_weight);
}

static void get_sample(struct decoder *in, struct profile *profile)
{
    struct heap_sample sample = {.length = -1};
    struct outside_kind *kind = get_kind(in, profile, &sample.origin);
    sample.number = (uint64_t)row_get_count(in);
    sample.size = (uint64_t)row_get_count(in);
    sample.birth_ms = row_get_count(in);
    sample.weight = sample.live_weight = hprof_get_float(in->reader);
    struct heap_samples *samples = kind ? &kind->samples : NULL;
    if (samples &&
        hprof_require(in->reader, isfinite(sample.weight) && sample.weight >= 1, "a sample's weight is out of range") &&
        hprof_require(in->reader, samples->count == 0 || samples->items[samples->count - 1].number < sample.number,
                      "its samples are out of order"))
        heap_samples_push(samples, &sample);
}

static size_t count_totals(const struct profile *profile)
{
    return count_all(profile, totals_in);
}

static void put_total(struct encoder *out, const struct profile *profile, size_t row)
{
    const struct outside_kind *kind = put_kind(out, profile, &row, totals_in);
    hprof_put(out->writer, 4, row);
    row_put_estimate(out, &kind->allocated[row]);
}

static void get_total(struct decoder *in, struct profile *profile)
{
    uint32_t origin = 0;
    struct outside_kind *kind = get_kind(in, profile, &origin);
    struct estimate total = row_get_estimate(in);
    if (kind)
        *outside_total(kind, origin) = total;
}

static size_t count_readings(const struct profile *profile)
{
    return profile->facts.memory_ms > 0 ? profile->history.count : 0;
}

static void put_reading(struct encoder *out, const struct profile *profile, size_t row)
{
    hprof_put(out->writer, 2, row);
    for (size_t i = 0; i < MEMORY_PARTS; i++)
        hprof_put(out->writer, 8, (uint64_t)profile->history.points[row].memory.of[i]);
}

static void get_reading(struct decoder *in, struct profile *profile)
{
    uint64_t point = hprof_get(in->reader, 2);
    if (!hprof_require(in->reader, point < profile->history.count, "its history has a stray reading"))
        return;
    for (size_t i = 0; i < MEMORY_PARTS; i++)
        profile->history.points[point].memory.of[i] = row_get_count(in);
}

const struct row_table outside_tables[] = {
    {"outsideSamples", SAMPLE_SIZE, count_samples, put_sample, get_sample},
    {"outsideTotals", TOTAL_SIZE, count_totals, put_total, get_total},
    {"historyMemory", MEMORY_SIZE, count_readings, put_reading, get_reading},
    {0},
};
