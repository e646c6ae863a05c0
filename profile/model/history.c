#include "profile/model/history.h"

#include "profile/util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SECOND_MS = 1000,
    POINTS_PER_DOUBLING = 32, /* of their age; so the last minute is kept by the second, and 30 days take 560 points */
};

static const int64_t oldest_ms = (int64_t)HISTORY_DAYS * 24 * 3600 * SECOND_MS;

static void forget_names(struct history_site *site)
{
    free(site->site);
    free(site->class_name);
}

void history_clear(struct history *history)
{
    for (size_t i = 0; i < history->site_count; i++)
        forget_names(&history->sites[i]);
    free(history->points);
    *history = (struct history){0};
}

size_t history_find(const struct history *history, const char *site, const char *class_name)
{
    for (size_t i = 0; i < history->site_count; i++) {
        if (strcmp(history->sites[i].site, site) == 0 && strcmp(history->sites[i].class_name, class_name) == 0)
            return i;
    }
    return HISTORY_SITES;
}

void history_merge_cell(struct history_cell *sum, const struct history_cell *part)
{
    sum->bytes = fminf(sum->bytes + part->bytes, HISTORY_CELL_MAX);
    sum->variance = fminf(sum->variance + part->variance, HISTORY_CELL_MAX);
    sum->largest = fmaxf(sum->largest, part->largest);
}

void history_follow(struct history *history, size_t index, const char *site, const char *class_name, int64_t now_ms)
{
    if (index == history->site_count)
        history->site_count++;
    else
        forget_names(&history->sites[index]);
    history->sites[index] = (struct history_site){memory_format("%s", site), memory_format("%s", class_name), now_ms};
    for (size_t i = 0; i < history->count; i++) {
        struct history_point *point = &history->points[i];
        history_merge_cell(&point->rest, &point->cells[index]);
        point->cells[index] = (struct history_cell){0};
    }
}

/* Whether two points are too close for their age. The slots are aligned, so a point that stays once tends to stay. */
static bool share_slot(const struct history_point *older, const struct history_point *newer, int64_t now_ms)
{
    int64_t slot_ms = SECOND_MS;
    while (slot_ms * 2 * POINTS_PER_DOUBLING <= now_ms - newer->time_ms)
        slot_ms *= 2;
    return older->time_ms / slot_ms == newer->time_ms / slot_ms;
}

static void absorb(struct history_point *older, const struct history_point *newer)
{
    int64_t peak = older->heap_peak_bytes > newer->heap_peak_bytes ? older->heap_peak_bytes : newer->heap_peak_bytes;
    if (newer->confirmed || !older->confirmed)
        *older = *newer;
    older->heap_peak_bytes = peak;
}

static void thin(struct history *history)
{
    struct history_point *points = history->points;
    int64_t now_ms = points[history->count - 1].time_ms;
    size_t kept = 0;
    for (size_t i = 0; i < history->count; i++) {
        if (now_ms - points[i].time_ms > oldest_ms)
            continue;
        if (kept > 0 && share_slot(&points[kept - 1], &points[i], now_ms))
            absorb(&points[kept - 1], &points[i]);
        else if (kept++ != i)
            points[kept - 1] = points[i];
    }
    history->count = kept;
}

void history_push(struct history *history, const struct history_point *point)
{
    history->points = memory_grow(history->points, &history->capacity, history->count + 1, sizeof *point);
    history->points[history->count++] = *point;
}

void history_add(struct history *history, const struct history_point *point)
{
    history_push(history, point);
    thin(history);
}

const struct history_cell *history_cell_at(const struct history *history, const struct history_point *point,
                                           size_t index)
{
    if (index < history->site_count && point->time_ms >= history->sites[index].since_ms)
        return &point->cells[index];
    return point->rest.bytes == 0 ? &point->rest : NULL;
}
