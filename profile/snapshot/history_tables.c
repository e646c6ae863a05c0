#include "profile/snapshot/history_tables.h"

#include "profile/model/site.h"
#include "profile/util/text.h"

#include <string.h>

size_t snapshot_count_history_sites(const struct profile *profile)
{
    return profile->history.site_count;
}

void snapshot_put_history_site(struct snapshot_out *out, size_t row)
{
    const struct history_site *site = &out->profile->history.sites[row];
    hprof_put(out->writer, 4, snapshot_out_name(out, site->site));
    hprof_put(out->writer, 4, snapshot_out_name(out, site->class_name));
    hprof_put(out->writer, 8, (uint64_t)site->since_ms);
}

static void get_name(struct snapshot_in *in, char text[SITE_TEXT_SIZE])
{
    const char *name = snapshot_in_name(in, hprof_get(in->reader, 4));
    text_clean(text, SITE_TEXT_SIZE, name, strlen(name));
}

void snapshot_get_history_site(struct snapshot_in *in)
{
    struct history *history = &in->profile->history;
    char site[SITE_TEXT_SIZE], class_name[SITE_TEXT_SIZE];
    get_name(in, site);
    get_name(in, class_name);
    int64_t since_ms = snapshot_get_count(in);
    bool is_new = history_find(history, site, class_name) == HISTORY_SITES;
    if (hprof_require(in->reader, is_new && history->site_count < HISTORY_SITES, "its history has too many sites"))
        history_follow(history, history->site_count, site, class_name, since_ms);
}

static void put_cell(struct snapshot_out *out, const struct history_cell *cell)
{
    hprof_put_float(out->writer, cell->bytes);
    hprof_put_float(out->writer, cell->variance);
    hprof_put_float(out->writer, cell->largest);
}

static float get_amount(struct snapshot_in *in)
{
    float amount = hprof_get_float(in->reader);
    hprof_require(in->reader, amount >= 0 && amount <= HISTORY_CELL_MAX, "a size in its history is out of range");
    return amount;
}

static struct history_cell get_cell(struct snapshot_in *in)
{
    struct history_cell cell = {.bytes = get_amount(in)};
    cell.variance = get_amount(in);
    cell.largest = get_amount(in);
    return cell;
}

size_t snapshot_count_history_points(const struct profile *profile)
{
    return profile->history.count;
}

void snapshot_put_history_point(struct snapshot_out *out, size_t row)
{
    const struct history_point *point = &out->profile->history.points[row];
    const int64_t numbers[] = {point->time_ms,         point->examined_ms,          point->examined_below,
                               point->heap_used_bytes, point->heap_committed_bytes, point->heap_peak_bytes,
                               point->resident_bytes};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        hprof_put(out->writer, 8, (uint64_t)numbers[i]);
    hprof_put(out->writer, 1, point->confirmed);
    put_cell(out, &point->rest);
}

void snapshot_get_history_point(struct snapshot_in *in)
{
    struct history *history = &in->profile->history;
    struct history_point point = {0};
    int64_t *numbers[] = {&point.time_ms,         &point.examined_ms,          &point.examined_below,
                          &point.heap_used_bytes, &point.heap_committed_bytes, &point.heap_peak_bytes,
                          &point.resident_bytes};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        *numbers[i] = snapshot_get_count(in);
    point.confirmed = hprof_get(in->reader, 1) != 0;
    point.rest = get_cell(in);
    bool in_order = history->count == 0 || history->points[history->count - 1].time_ms <= point.time_ms;
    if (hprof_require(in->reader, in_order, "its history is out of order") &&
        hprof_require(in->reader, history->count < HISTORY_POINTS_MAX, "its history has too many points"))
        history_push(history, &point);
}

size_t snapshot_count_history_cells(const struct profile *profile)
{
    return profile->history.count * profile->history.site_count;
}

/* Writes which cell a row is about, and returns that. */
static const struct history_cell *put_place(struct snapshot_out *out, size_t row)
{
    const struct history *history = &out->profile->history;
    size_t site = row / history->count, point = row % history->count;
    hprof_put(out->writer, 2, site);
    hprof_put(out->writer, 2, point);
    return &history->points[point].cells[site];
}

/* NULL in a damaged file. */
static struct history_cell *get_place(struct snapshot_in *in)
{
    struct history *history = &in->profile->history;
    uint64_t site = hprof_get(in->reader, 2);
    uint64_t point = hprof_get(in->reader, 2);
    bool known = site < history->site_count && point < history->count;
    return hprof_require(in->reader, known, "its history has a stray cell") ? &history->points[point].cells[site]
                                                                            : NULL;
}

void snapshot_put_history_cell(struct snapshot_out *out, size_t row)
{
    put_cell(out, put_place(out, row));
}

void snapshot_get_history_cell(struct snapshot_in *in)
{
    struct history_cell *cell = get_place(in);
    if (cell)
        *cell = get_cell(in);
}

void snapshot_put_history_turnover(struct snapshot_out *out, size_t row)
{
    const struct history_cell *cell = put_place(out, row);
    hprof_put_float(out->writer, cell->age_ms);
    hprof_put_float(out->writer, cell->dead);
}

void snapshot_get_history_turnover(struct snapshot_in *in)
{
    struct history_cell *cell = get_place(in);
    if (!cell)
        return;
    cell->age_ms = get_amount(in);
    cell->dead = get_amount(in);
}
