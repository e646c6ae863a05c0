/* What the views share: their rows, heading and notes, as text and as JSON. */
#ifndef TOOLS_VIEW_RANKING_H
#define TOOLS_VIEW_RANKING_H

#include "profile/query/group_named.h"
#include "tools/cli/layout.h"
#include "tools/cli/options.h"
#include "tools/cli/table.h"
#include "tools/cli/units.h"

#include <jansson.h>

#define VIEW_CUT "(cut at the agent's depth)"
#define VIEW_NOTE(out, ...) layout_paragraph(out, sizeof "Note:", "Note: " __VA_ARGS__)

struct view {
    const struct profile *profile;
    struct group_options grouping;
    struct group_rows rows;
    struct group_named named;        /* by method or by thread */
    struct group_row whole, matched; /* the sums of all origins, and of those that the filter keeps */
    size_t shown;                    /* the first so many rows */
    json_t *summary;                 /* as summary_json makes it */
};

/* How many of `count` rows to show. Without -n, that is all as JSON and `usual_rows` as text. */
size_t view_rows_shown(const struct options *options, size_t count, size_t usual_rows);

struct view view_open(const struct profile *profile, const struct options *options, enum group_order order,
                      size_t usual_rows);
struct view view_open_grouped(const struct profile *profile, const struct options *options,
                              struct group_options grouping, size_t usual_rows);
void view_close(struct view *view);

typedef void view_keys(json_t *object, const struct view *view, const struct group_row *row);
typedef void view_fill(struct words *cells, const struct view *view, const struct group_row *row);

/*
 * Adds "rows" and "filter" to the summary and prints it, on one line if the view has an interval. `add_keys` gives a
 * row what it has besides its site, class and stack.
 */
void view_print_json(const struct view *view, FILE *out, view_keys *add_keys);

/* Sets "stack" and "stack_truncated". */
void view_set_stack(json_t *object, const struct profile *profile, uint32_t origin);

/* The nearest whole number, which may be negative. */
json_t *view_whole(double value);

/* Sets NAME_bytes, NAME_bytes_error and NAME_objects. */
void view_set_estimate(json_t *object, const char *name, const struct estimate *sum, const struct estimate *allocated);

struct words view_estimate(const struct estimate *sum, const struct estimate *allocated);

/* Prints the rows. `columns` are those before the site and the class, and `fill` writes a row's cells for them. */
void view_print_table(const struct view *view, FILE *out, const struct table_column *columns, view_fill *fill);

/* The same for any of its rows, with nothing around the table. */
void view_print_rows(const struct view *view, struct group_rows rows, FILE *out, const struct table_column *columns,
                     view_fill *fill);

/* Says how many rows were shown, if any were left out. */
void view_print_more(size_t shown, size_t count, FILE *out);

/* A row's share of the whole, by what the view is sorted by. */
struct words view_share(const struct view *view, const struct group_row *row);

/* Says how much the filter kept, if there is one. */
void view_print_filter(const struct view *view, FILE *out);

/* Puts an origin's frames under the last row. A frame that calls itself takes one line. */
void view_add_stack(struct table *table, const struct profile *profile, uint32_t origin);

/* Says what the reader must know to trust the rows. */
void view_print_notes(const struct view *view, FILE *out);

/* These need only a summary. */
void view_print_heading(const json_t *summary, FILE *out); /* whose heap it is, then what alarm.h says */
void view_print_caveats(const json_t *summary, FILE *out);
void view_print_summary_notes(const json_t *summary, FILE *out); /* the total beside the heap, then the caveats */

/* The estimate NAME_bytes in a summary's totals, which rests on as many samples as `samples_key` says. */
struct words view_total(const json_t *totals, const char *name, const char *samples_key);

/* A new JSON string, also for a path that is not UTF-8. */
json_t *view_path(const char *path);

json_t *view_summary_json(const struct profile *profile);

void view_dump(const json_t *json, FILE *out);

#endif
