#include "tools/view/column.h"

static struct words as_estimate(struct column_figure figure)
{
    return units_estimate(figure.value, figure.error, figure.samples);
}

static struct words as_rate(struct column_figure figure)
{
    return units_words("%s/s", as_estimate(figure).text);
}

static struct words as_size(struct column_figure figure)
{
    return units_size(figure.value);
}

static struct words as_count(struct column_figure figure)
{
    return units_count(figure.value);
}

static struct words as_duration(struct column_figure figure)
{
    return units_duration(figure.value);
}

static struct words as_share(struct column_figure figure)
{
    return units_share(figure.value, 1);
}

static struct words as_time(struct column_figure figure)
{
    return units_time(estimate_round(figure.value));
}

static struct column_figure estimated(const struct estimate *sum, const struct estimate *basis, bool blank)
{
    return (struct column_figure){sum->bytes, estimate_error(sum, basis), sum->objects, sum->samples, blank};
}

static struct column_figure plain(double value, bool blank)
{
    return (struct column_figure){.value = value, .blank = blank};
}

static struct column_figure live(const struct ranking *ranking, const struct group_row *row)
{
    (void)ranking;
    return estimated(&row->live, &row->basis, group_samples(row) == 0);
}

static struct column_figure young(const struct ranking *ranking, const struct group_row *row)
{
    (void)ranking;
    return estimated(&row->young, &row->basis, row->young.samples == 0);
}

static struct column_figure allocated(const struct ranking *ranking, const struct group_row *row)
{
    (void)ranking;
    return estimated(&row->allocated, &row->allocated, group_samples(row) == 0);
}

static struct column_figure samples(const struct ranking *ranking, const struct group_row *row)
{
    (void)ranking;
    return plain((double)group_samples(row), false);
}

static struct column_figure age(const struct ranking *ranking, const struct group_row *row)
{
    (void)ranking;
    return plain(row->age_ms, row->live.samples == 0);
}

static struct column_figure oldest(const struct ranking *ranking, const struct group_row *row)
{
    (void)ranking;
    return plain(row->oldest_ms, row->live.samples == 0);
}

static struct column_figure share(const struct ranking *ranking, const struct group_row *row)
{
    enum group_order order = ranking_is_by_live(ranking) ? GROUP_LIVE : ranking->grouping.order;
    double whole = group_measure(&ranking->whole, order).bytes;
    return plain(whole > 0 ? group_measure(row, order).bytes / whole : 0, false);
}

static struct column_figure objects(const struct ranking *ranking, const struct group_row *row)
{
    const struct estimate *sum = ranking_is_by_live(ranking) ? &row->live : &row->allocated;
    return plain(sum->objects, sum->samples == 0);
}

static struct column_figure rate(const struct ranking *ranking, const struct group_row *row)
{
    struct column_figure figure = estimated(&row->lately, &row->allocated, row->lately.samples == 0);
    figure.value = interval_per_second(ranking->grouping.interval, figure.value);
    figure.error = interval_per_second(ranking->grouping.interval, figure.error);
    return figure;
}

static struct column_figure garbage(const struct ranking *ranking, const struct group_row *row)
{
    (void)ranking;
    return estimated(&row->garbage, &row->allocated, false);
}

static struct column_figure deaths(const struct ranking *ranking, const struct group_row *row)
{
    (void)ranking;
    return plain((double)row->garbage.samples, false);
}

static struct column_figure lifetime(const struct ranking *ranking, const struct group_row *row)
{
    (void)ranking;
    return plain(row->lifetime_ms, false);
}

static struct column_figure last_death(const struct ranking *ranking, const struct group_row *row)
{
    (void)ranking;
    return plain((double)row->last_death_ms, false);
}

#define ESTIMATE_KEYS(name) .key = name "_bytes", .error_key = name "_bytes_error", .objects_key = name "_objects"

const struct column column_live = {"Live", live, as_estimate, ESTIMATE_KEYS("live"), .samples_key = "live_samples"};
const struct column column_young = {"Young", young, as_size, ESTIMATE_KEYS("young"), .samples_key = "young_samples"};
const struct column column_allocated = {"Allocated", allocated, as_estimate, ESTIMATE_KEYS("alloc")};
const struct column column_samples = {"Samples", samples, as_count, .key = "samples"};
const struct column column_age = {"Age", age, as_duration, .key = "mean_age_ms"};
const struct column column_oldest = {"Oldest", oldest, as_duration, .key = "max_age_ms"};
const struct column column_share = {"Share", share, as_share, .key = NULL};
const struct column column_objects = {"Objects", objects, as_count, .key = NULL};
const struct column column_rate = {"Allocating", rate, as_rate, .key = "alloc_bytes_per_second",
                                   .error_key = "alloc_bytes_per_second_error"};
const struct column column_garbage = {"Garbage", garbage, as_estimate, ESTIMATE_KEYS("garbage")};
const struct column column_deaths = {"Samples", deaths, as_count, .key = "samples"};
const struct column column_lifetime = {"Lived", lifetime, as_duration, .key = "mean_lifetime_ms"};
const struct column column_last_death = {"Last death", last_death, as_time, .key = "last_death_ms"};

struct words column_words(const struct column *column, const struct ranking *ranking, const struct group_row *row)
{
    return column->unit(column->measure(ranking, row));
}
