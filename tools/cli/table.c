#include "tools/cli/table.h"

#include "profile/util/memory.h"
#include "tools/cli/layout.h"

#include <stdbool.h>
#include <stdlib.h>

enum {
    GAP = 2,
    DETAIL_INDENT = 6,
    NARROWEST_NAME = 8,
};

struct line {
    char *cells[TABLE_COLUMNS_MAX];
    bool detail; /* then it has one cell */
};

struct fit {
    enum table_kind kind;
    enum layout_packages packages;
    size_t width;
};

struct table {
    struct fit columns[TABLE_COLUMNS_MAX];
    size_t column_count;
    struct line *lines;
    size_t count, capacity;
};

static struct line *add_line(struct table *table, bool detail)
{
    table->lines = memory_grow(table->lines, &table->capacity, table->count + 1, sizeof *table->lines);
    table->lines[table->count] = (struct line){.detail = detail};
    return &table->lines[table->count++];
}

struct table *table_new(const struct table_column *columns)
{
    struct table *table = memory_new(1, sizeof *table);
    struct line *titles = add_line(table, false);
    for (size_t i = 0; i < TABLE_COLUMNS_MAX && columns[i].title; i++, table->column_count++) {
        table->columns[i].kind = columns[i].kind;
        titles->cells[i] = memory_format("%s", columns[i].title);
    }
    return table;
}

void table_add_row(struct table *table, const char *const *cells)
{
    struct line *line = add_line(table, false);
    for (size_t i = 0; i < table->column_count; i++)
        line->cells[i] = memory_format("%s", cells[i]);
}

void table_add_detail(struct table *table, const char *text)
{
    add_line(table, true)->cells[0] = memory_format("%s", text);
}

static size_t name_width(const char *name, enum layout_packages packages)
{
    char *text = layout_name(name, packages, LAYOUT_UNLIMITED);
    size_t width = layout_measure(text);
    free(text);
    return width;
}

static void measure_column(struct table *table, size_t index, enum layout_packages packages)
{
    struct fit *column = &table->columns[index];
    column->packages = column->kind == TABLE_NAME ? packages : LAYOUT_WHOLE;
    column->width = 0;
    for (size_t i = 0; i < table->count; i++) {
        size_t width = table->lines[i].detail ? 0 : name_width(table->lines[i].cells[index], column->packages);
        if (width > column->width)
            column->width = width;
    }
}

static bool fits(const struct table *table, size_t width)
{
    size_t total = 0;
    for (size_t i = 0; i < table->column_count; i++)
        total += table->columns[i].kind == TABLE_HIDDEN ? 0 : table->columns[i].width + GAP;
    return total <= width + GAP;
}

/* Shortens from the right, and no more than is needed. Returns whether that was enough. */
static bool shorten_packages(struct table *table, size_t width)
{
    for (enum layout_packages packages = LAYOUT_WHOLE; packages <= LAYOUT_BARE; packages++) {
        for (size_t i = table->column_count; i-- > 0;) {
            measure_column(table, i, packages);
            if (packages != LAYOUT_WHOLE && fits(table, width))
                return true;
        }
        if (fits(table, width))
            return true;
    }
    return false;
}

static bool hide_one(struct table *table, enum table_kind kind)
{
    for (size_t i = table->column_count; i-- > 0;) {
        if (table->columns[i].kind == kind) {
            table->columns[i].kind = TABLE_HIDDEN;
            return true;
        }
    }
    return false;
}

/* The first name says the most, so it may be twice as wide as the others. */
static bool narrow_a_name(struct table *table)
{
    struct fit *widest = NULL;
    size_t most = 0, factor = 1;
    for (struct fit *column = table->columns; column < table->columns + table->column_count; column++) {
        if (column->kind != TABLE_NAME)
            continue;
        if (column->width > NARROWEST_NAME && column->width * factor > most) {
            widest = column;
            most = column->width * factor;
        }
        factor = 2;
    }
    if (widest)
        widest->width--;
    return widest;
}

static void print_row(const struct table *table, const struct line *line, FILE *out)
{
    size_t spaces = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        const struct fit *column = &table->columns[i];
        if (column->kind == TABLE_HIDDEN)
            continue;
        char *text = layout_name(line->cells[i], column->packages, column->width);
        size_t slack = column->width - layout_measure(text);
        bool right = column->kind != TABLE_WORD && column->kind != TABLE_NAME;
        fprintf(out, "%*s%s", (int)(spaces + (right ? slack : 0)), "", text);
        spaces = GAP + (right ? 0 : slack);
        free(text);
    }
    fputc('\n', out);
}

static void print_detail(const char *detail, FILE *out, size_t width)
{
    size_t room = width > DETAIL_INDENT + NARROWEST_NAME ? width - DETAIL_INDENT : NARROWEST_NAME;
    enum layout_packages packages = LAYOUT_WHOLE;
    while (packages < LAYOUT_BARE && name_width(detail, packages) > room)
        packages++;
    char *text = layout_name(detail, packages, room);
    fprintf(out, "%*s%s\n", *text ? DETAIL_INDENT : 0, "", text);
    free(text);
}

void table_finish(struct table *table, FILE *out, size_t width)
{
    while (!shorten_packages(table, width) && (hide_one(table, TABLE_EXTRA) || hide_one(table, TABLE_SECOND)))
        continue;
    while (!fits(table, width) && narrow_a_name(table))
        continue;
    for (size_t i = 0; i < table->count; i++) {
        struct line *line = &table->lines[i];
        if (line->detail)
            print_detail(line->cells[0], out, width);
        else
            print_row(table, line, out);
        for (size_t j = 0; j < table->column_count; j++)
            free(line->cells[j]);
    }
    free(table->lines);
    free(table);
}
