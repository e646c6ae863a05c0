/* A table of text that fits its terminal. */
#ifndef TOOLS_CLI_TABLE_H
#define TOOLS_CLI_TABLE_H

#include <stddef.h>
#include <stdio.h>

enum {
    TABLE_COLUMNS_MAX = 12
};

/* In a narrow terminal, packages are shortened first, then extras are left out from the right, then names are cut. */
enum table_kind {
    TABLE_NUMBER, /* aligned to the right */
    TABLE_EXTRA,  /* a number that may be left out */
    TABLE_SECOND, /* the same, but only after all extras */
    TABLE_WORD,
    TABLE_NAME, /* of a class or frame */
    TABLE_HIDDEN,
};

struct table_column {
    const char *title;
    enum table_kind kind;
};

struct table;

/* The columns end with a NULL title, and must outlast the table. */
struct table *table_new(const struct table_column *columns);

/* Copies a cell for each column. */
void table_add_row(struct table *table, const char *const *cells);

/* Copies a frame or remark, to stand on a line of its own under the last row. */
void table_add_detail(struct table *table, const char *text);

/* Prints and frees the table. */
void table_finish(struct table *table, FILE *out, size_t width);

#endif
