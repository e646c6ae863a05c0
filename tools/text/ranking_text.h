/* A ranking as a table, and the parts of it that other tables share. */
#ifndef TOOLS_TEXT_RANKING_TEXT_H
#define TOOLS_TEXT_RANKING_TEXT_H

#include "tools/cli/table.h"
#include "tools/view/column.h"

/* A list of these ends with a NULL column. The site and the class come after them. */
struct ranking_text_column {
    const struct column *column;
    const char *title; /* NULL for the column's own */
    enum table_kind kind;
    bool of_name; /* it shows the sum of the row's method, and not the row */
};

/* The rows that are shown, between blank lines, and how many were left out. */
void ranking_text_table(const struct ranking *ranking, const struct ranking_text_column *columns, FILE *out);

/* Any of its rows, with nothing around the table. */
void ranking_text_rows(const struct ranking *ranking, struct group_rows rows, const struct ranking_text_column *columns,
                       FILE *out);

/* Says how much the filter kept, if there is one. */
void ranking_text_filter(const struct ranking *ranking, FILE *out);

/* Says how many rows were shown, if any were left out. */
void ranking_text_more(size_t shown, size_t count, FILE *out);

/* Puts an origin's frames under the last row. A frame that calls itself takes one line. */
void ranking_text_stack(struct table *table, const struct profile *profile, uint32_t origin);

#endif
