#include "tools/report/report_history.h"

#include "profile/model/site.h"

#include <math.h>

enum {
    SERIES_MAX = 7,      /* page/theme.css has as many colours */
    VISIBLE_PARTS = 100, /* a site that stays under one such part of the largest can't be seen */
};

struct chart {
    const struct history *history;
    size_t first; /* point */
    bool drawn[HISTORY_SITES];
    json_t *series;
};

/* `parts` says which sites to sum; with `rest`, the point's rest counts too. */
static void add_series(struct chart *chart, struct history_site name, const bool parts[HISTORY_SITES], bool rest)
{
    const struct history *history = chart->history;
    json_t *bytes = json_array(), *errors = json_array();
    for (size_t i = chart->first; i < history->count; i++) {
        struct history_cell cell = rest ? history->points[i].rest : (struct history_cell){0};
        for (size_t site = 0; site < history->site_count; site++) {
            if (parts[site])
                history_merge_cell(&cell, &history->points[i].cells[site]);
        }
        struct estimate sum = {.bytes = cell.bytes, .variance = cell.variance};
        json_array_append_new(bytes, json_integer(estimate_round(sum.bytes)));
        json_array_append_new(errors, json_integer(estimate_round(estimate_error(&sum, &sum))));
    }
    json_array_append_new(chart->series, json_pack("{s:s, s:s, s:o, s:o}", "site", name.site, "class", name.class_name,
                                                   "bytes", bytes, "errors", errors));
}

/* Returns false if there is no such site, or no room. */
static bool add_site(struct chart *chart, size_t site)
{
    if (site == HISTORY_SITES || chart->drawn[site] || json_array_size(chart->series) == SERIES_MAX)
        return false;
    bool parts[HISTORY_SITES] = {0};
    parts[site] = chart->drawn[site] = true;
    add_series(chart, chart->history->sites[site], parts, false);
    return true;
}

/* The site with the highest peak that is not drawn yet and could be seen, or HISTORY_SITES. */
static size_t next_largest(const struct chart *chart)
{
    const struct history *history = chart->history;
    size_t largest = HISTORY_SITES;
    float peak = 0, highest = 0;
    for (size_t i = chart->first; i < history->count; i++) {
        for (size_t site = 0; site < history->site_count; site++) {
            highest = fmaxf(highest, history->points[i].cells[site].bytes);
            if (!chart->drawn[site] && history->points[i].cells[site].bytes > peak) {
                peak = history->points[i].cells[site].bytes;
                largest = site;
            }
        }
    }
    return peak * VISIBLE_PARTS >= highest ? largest : HISTORY_SITES;
}

json_t *report_history_memory(const struct profile *profile, int64_t from_ms)
{
    const struct history *history = &profile->history;
    json_t *points = json_array(), *series = json_array();
    for (enum memory_part part = 0; part < MEMORY_RESIDENT_PARTS; part++)
        json_array_append_new(series, json_pack("{s:s, s:[]}", "name", memory_parts_name(part), "bytes"));
    for (size_t i = 0; i < history->count; i++) {
        const struct history_point *point = &history->points[i];
        const int64_t *of = point->memory.of;
        if (point->time_ms < from_ms || of[MEMORY_TIME] == 0)
            continue;
        json_array_append_new(
            points, json_pack("{s:I, s:I, s:I, s:I, s:I}", "time_ms", (json_int_t)point->time_ms, "resident_bytes",
                              (json_int_t)point->resident_bytes, "classes", (json_int_t)of[MEMORY_CLASSES], "loaders",
                              (json_int_t)of[MEMORY_LOADERS], "threads", (json_int_t)of[MEMORY_THREADS]));
        for (size_t part = 0; part < MEMORY_RESIDENT_PARTS; part++)
            json_array_append_new(json_object_get(json_array_get(series, part), "bytes"), json_integer(of[part]));
    }
    return json_pack("{s:o, s:o, s:I}", "points", points, "series", series, "limit_bytes",
                     (json_int_t)profile->facts.memory_limit_bytes);
}

json_t *report_history(const struct profile *profile, const struct leaks *leaks, int64_t from_ms)
{
    const struct history *history = &profile->history;
    struct chart chart = {.history = history, .series = json_array()};
    while (chart.first < history->count && history->points[chart.first].time_ms < from_ms)
        chart.first++;
    for (size_t i = 0; i < leaks->growing; i++) {
        char site[SITE_TEXT_SIZE];
        const char *class_name = profile_site(profile, leaks->rows[i].sums.origin, NULL, site);
        add_site(&chart, history_find(history, site, class_name));
    }
    while (add_site(&chart, next_largest(&chart)))
        continue;
    bool others[HISTORY_SITES];
    for (size_t site = 0; site < HISTORY_SITES; site++)
        others[site] = !chart.drawn[site];
    char none[] = "";
    add_series(&chart, (struct history_site){.site = none, .class_name = none}, others, true);

    json_t *points = json_array();
    for (size_t i = chart.first; i < history->count; i++) {
        const struct history_point *point = &history->points[i];
        json_array_append_new(points,
                              json_pack("{s:I, s:b, s:I}", "time_ms", (json_int_t)point->time_ms, "confirmed",
                                        point->confirmed, "heap_used_bytes", (json_int_t)point->heap_used_bytes));
    }
    return json_pack("{s:o, s:o}", "points", points, "series", chart.series);
}
