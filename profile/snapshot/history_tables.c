#include "profile/snapshot/history_tables.h"

#include "profile/model/site.h"
#include "profile/util/text.h"

#include <string.h>

enum {
    SITE_SIZE = 16,
    POINT_SIZE = 69,
    CELL_SIZE = 16,
    TURNOVER_SIZE = 12,
};

static size_t count_sites(const struct profile *profile)
{
    return profile->history.site_count;
}

static void put_site(struct encoder *out, const struct profile *profile, size_t row)
{
    const struct history_site *site = &profile->history.sites[row];
    hprof_put(out->writer, 4, encoder_name(out, site->site));
    hprof_put(out->writer, 4, encoder_name(out, site->class_name));
    hprof_put(out->writer, 8, (uint64_t)site->since_ms);
}

static void get_name(struct decoder *in, char text[SITE_TEXT_SIZE])
{
    const char *name = decoder_name(in, hprof_get(in->reader, 4));
    text_clean(text, SITE_TEXT_SIZE, name, strlen(name));
}

static void get_site(struct decoder *in, struct profile *profile)
{
    struct history *history = &profile->history;
    char site[SITE_TEXT_SIZE], class_name[SITE_TEXT_SIZE];
    get_name(in, site);
    get_name(in, class_name);
    int64_t since_ms = row_get_count(in);
    bool is_new = history_find(history, site, class_name) == HISTORY_SITES;
    if (hprof_require(in->reader, is_new && history->site_count < HISTORY_SITES, "its history has too many sites"))
        history_follow(history, history->site_count, site, class_name, since_ms);
}

static void put_amounts(struct encoder *out, const struct history_cell *cell)
{
    hprof_put_float(out->writer, cell->bytes);
    hprof_put_float(out->writer, cell->variance);
    hprof_put_float(out->writer, cell->largest);
}

static float get_amount(struct decoder *in)
{
    float amount = hprof_get_float(in->reader);
    hprof_require(in->reader, amount >= 0 && amount <= HISTORY_CELL_MAX, "a size in its history is out of range");
    return amount;
}

static struct history_cell get_amounts(struct decoder *in)
{
    struct history_cell cell = {.bytes = get_amount(in)};
    cell.variance = get_amount(in);
    cell.largest = get_amount(in);
    return cell;
}

static size_t count_points(const struct profile *profile)
{
    return profile->history.count;
}

static void put_point(struct encoder *out, const struct profile *profile, size_t row)
{
    const struct history_point *point = &profile->history.points[row];
    const int64_t numbers[] = {point->time_ms,         point->examined_ms,          point->examined_below,
                               point->heap_used_bytes, point->heap_committed_bytes, point->heap_peak_bytes,
                               point->resident_bytes};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        hprof_put(out->writer, 8, (uint64_t)numbers[i]);
    hprof_put(out->writer, 1, point->confirmed);
    put_amounts(out, &point->rest);
}

static void get_point(struct decoder *in, struct profile *profile)
{
    struct history *history = &profile->history;
    struct history_point point = {0};
    int64_t *numbers[] = {&point.time_ms,         &point.examined_ms,          &point.examined_below,
                          &point.heap_used_bytes, &point.heap_committed_bytes, &point.heap_peak_bytes,
                          &point.resident_bytes};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        *numbers[i] = row_get_count(in);
    point.confirmed = hprof_get(in->reader, 1) != 0;
    point.rest = get_amounts(in);
    bool in_order = history->count == 0 || history->points[history->count - 1].time_ms <= point.time_ms;
    if (hprof_require(in->reader, in_order, "its history is out of order") &&
        hprof_require(in->reader, history->count < HISTORY_POINTS_MAX, "its history has too many points"))
        history_push(history, &point);
}

static size_t count_cells(const struct profile *profile)
{
    return profile->history.count * profile->history.site_count;
}

/* Writes which cell a row is about, and returns that. */
static const struct history_cell *put_place(struct encoder *out, const struct profile *profile, size_t row)
{
    const struct history *history = &profile->history;
    size_t site = row / history->count, point = row % history->count;
    hprof_put(out->writer, 2, site);
    hprof_put(out->writer, 2, point);
    return &history->points[point].cells[site];
}

/* NULL in a damaged file. */
static struct history_cell *get_place(struct decoder *in, struct profile *profile)
{
    struct history *history = &profile->history;
    uint64_t site = hprof_get(in->reader, 2);
    uint64_t point = hprof_get(in->reader, 2);
    bool known = site < history->site_count && point < history->count;
    return hprof_require(in->reader, known, "its history has a stray cell") ? &history->points[point].cells[site]
                                                                            : NULL;
}

static void put_cell(struct encoder *out, const struct profile *profile, size_t row)
{
    put_amounts(out, put_place(out, profile, row));
}

static void get_cell(struct decoder *in, struct profile *profile)
{
    struct history_cell *cell = get_place(in, profile);
    if (cell)
        *cell = get_amounts(in);
}

static void put_turnover(struct encoder *out, const struct profile *profile, size_t row)
{
    const struct history_cell *cell = put_place(out, profile, row);
    hprof_put_float(out->writer, cell->age_ms);
    hprof_put_float(out->writer, cell->dead);
}

static void get_turnover(struct decoder *in, struct profile *profile)
{
    struct history_cell *cell = get_place(in, profile);
    if (!cell)
        return;
    cell->age_ms = get_amount(in);
    cell->dead = get_amount(in);
}

const struct row_table history_tables[] = {
    {"historySites", SITE_SIZE, count_sites, put_site, get_site},
    {"historyPoints", POINT_SIZE, count_points, put_point, get_point},
    {"historyCells", CELL_SIZE, count_cells, put_cell, get_cell},
    {"historyTurnover", TURNOVER_SIZE, count_cells, put_turnover, get_turnover},
    {0},
};
