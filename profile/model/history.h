/*
 * The heap and its largest and fastest-growing sites over time. The newest points are a second apart, and older ones
 * are thinned so that a few hundred cover 30 days.
 */
#ifndef PROFILE_MODEL_HISTORY_H
#define PROFILE_MODEL_HISTORY_H

#include "profile/model/memory_parts.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    HISTORY_SITES = 64,
    HISTORY_POINTS_MAX = 640,
    HISTORY_DAYS = 30,
};

/* Far above any true figure, and low enough that a sum of two is finite. */
#define HISTORY_CELL_MAX 1e36F

/* A site's live bytes at one point. */
struct history_cell {
    float bytes, variance;
    float largest; /* the size of its largest sample, live or young */
    /* These two are 0 in a sum of sites. */
    float age_ms; /* of its oldest live sample, at the point's `examined_ms` */
    float dead;   /* the bytes that it had allocated and no longer had */
};

/* Names are texts and not ids, since the history outlives the stacks that it came from. */
struct history_site {
    char *site, *class_name; /* as site_text names it with no `app` */
    int64_t since_ms;        /* before then its cells are 0, and its bytes are in `rest` */
};

struct history_point {
    int64_t time_ms;
    /* The live bytes are those of the samples numbered under `examined_below`, which were born by `examined_ms`. */
    int64_t examined_ms, examined_below;
    /*
     * The old generation had just been collected, or a census taken; the heap in use is then what that reached. At
     * other points the live bytes may include the old generation's garbage.
     */
    bool confirmed;
    int64_t heap_used_bytes, heap_committed_bytes;
    int64_t heap_peak_bytes; /* the most that was in use since the previous point */
    int64_t resident_bytes;  /* of the process; 0 when unknown */
    struct memory_parts memory;
    struct history_cell rest;
    struct history_cell cells[HISTORY_SITES]; /* in the order of history.sites */
};

/* Starts zeroed. */
struct history {
    struct history_site sites[HISTORY_SITES];
    size_t site_count;
    struct history_point *points; /* by rising time */
    size_t count, capacity;
};

void history_clear(struct history *history);

/* The index of a site, or HISTORY_SITES. */
size_t history_find(const struct history *history, const char *site, const char *class_name);

/* Follows a site from `now_ms` on, at `index`. That is either site_count, or a site whose past then joins the rest. */
void history_follow(struct history *history, size_t index, const char *site, const char *class_name, int64_t now_ms);

void history_merge_cell(struct history_cell *sum, const struct history_cell *part);

/* Both add a point that is no older than the last. history_add also thins them; confirmed ones are the last to go. */
void history_push(struct history *history, const struct history_point *point);
void history_add(struct history *history, const struct history_point *point);

/* What a site held at a point, or NULL if that is lost in the rest. `index` may be HISTORY_SITES. */
const struct history_cell *history_cell_at(const struct history *history, const struct history_point *point,
                                           size_t index);

#endif
