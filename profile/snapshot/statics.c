#include "profile/snapshot/statics.h"

#include "profile/util/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    TABLE_HEAD_SIZE = 4 /* the size of a row */
};

static void write_class(struct snapshot_out *out)
{
    size_t facts = 0;
    while (fact_table[facts].name)
        facts++;
    size_t tables = 0;
    while (snapshot_tables[tables].name)
        tables++;
    struct snapshot_field *statics = memory_new(1 + facts + tables + 1, sizeof *statics);
    char **names = memory_new(facts, sizeof *names);

    struct snapshot_field *next = statics;
    uint64_t array = out->last_object;
    *next++ = (struct snapshot_field){"formatVersion", HPROF_INT, SNAPSHOT_VERSION};
    for (size_t i = 0; i < facts; i++) {
        const struct fact *fact = &fact_table[i];
        names[i] = memory_format(SNAPSHOT_FACT_PREFIX "%s", fact->name);
        if (fact->type == FACT_TEXT)
            *next++ = (struct snapshot_field){names[i], HPROF_OBJECT, ++array};
        else
            *next++ =
                (struct snapshot_field){names[i], HPROF_LONG, (uint64_t)jvm_info_number(&out->profile->facts, fact)};
    }
    for (size_t i = 0; i < tables; i++)
        *next++ = (struct snapshot_field){snapshot_tables[i].name, HPROF_OBJECT, ++array};
    snapshot_out_dump_class(out, (struct snapshot_class){.name = SNAPSHOT_CLASS, .statics = statics});

    for (size_t i = 0; i < facts; i++)
        free(names[i]);
    free(names);
    free(statics);
}

void snapshot_statics_write(struct snapshot_out *out)
{
    write_class(out);
    for (const struct fact *fact = fact_table; fact->name; fact++) {
        if (fact->type != FACT_TEXT)
            continue;
        const char *text = jvm_info_text(&out->profile->facts, fact);
        snapshot_out_array(out, HPROF_BYTE, strlen(text));
        hprof_put_bytes(out->writer, text, strlen(text));
    }
    for (const struct snapshot_table *table = snapshot_tables; table->name; table++) {
        size_t rows = table->count(out->profile);
        snapshot_out_array(out, HPROF_BYTE, TABLE_HEAD_SIZE + (uint64_t)rows * table->row_size);
        hprof_put(out->writer, TABLE_HEAD_SIZE, table->row_size);
        for (size_t row = 0; row < rows; row++)
            table->put(out, row);
    }
}

static const struct fact *fact_named(const char *name)
{
    size_t prefix = strlen(SNAPSHOT_FACT_PREFIX);
    if (strncmp(name, SNAPSHOT_FACT_PREFIX, prefix) != 0)
        return NULL;
    const struct fact *fact = fact_table;
    while (fact->name && strcmp(fact->name, name + prefix) != 0)
        fact++;
    return fact->name ? fact : NULL;
}

static const struct snapshot_table *table_named(const char *name)
{
    const struct snapshot_table *table = snapshot_tables;
    while (table->name && strcmp(table->name, name) != 0)
        table++;
    return table->name ? table : NULL;
}

void snapshot_statics_take(struct snapshot_statics *statics, struct snapshot_in *in, struct snapshot_field field)
{
    const struct fact *fact = fact_named(field.name);
    const struct snapshot_table *table = table_named(field.name);
    bool is_number = fact && fact->type != FACT_TEXT;
    if ((!fact && !table) || !hprof_require(in->reader, field.type == (is_number ? HPROF_LONG : HPROF_OBJECT),
                                            "a static has the wrong type"))
        return;
    if (!is_number) {
        statics->awaited =
            memory_grow(statics->awaited, &statics->capacity, statics->count + 1, sizeof *statics->awaited);
        statics->awaited[statics->count++] = (struct snapshot_awaited){field.value, fact, table};
    } else if (hprof_require(in->reader, field.value <= (fact->type == FACT_FLAG ? 1 : (uint64_t)INT64_MAX),
                             "a fact about the JVM is out of range")) {
        jvm_info_set_number(&in->profile->facts, fact, (int64_t)field.value);
    }
}

static void read_text(struct snapshot_in *in, const struct fact *fact, uint32_t size)
{
    char text[FACT_TEXT_SIZE];
    size_t length = MIN(size, sizeof text);
    if (hprof_get_bytes(in->reader, text, length))
        jvm_info_set_text(&in->profile->facts, fact, text, length);
    hprof_skip(in->reader, size - length);
}

/* Rows may be longer than this version knows. */
static void read_table(struct snapshot_in *in, const struct snapshot_table *table, uint32_t size)
{
    uint64_t row_size = hprof_get(in->reader, TABLE_HEAD_SIZE);
    bool whole = size >= TABLE_HEAD_SIZE && row_size >= table->row_size && (size - TABLE_HEAD_SIZE) % row_size == 0;
    hprof_require(in->reader, whole, "a table does not hold whole rows");
    for (uint64_t at = TABLE_HEAD_SIZE; at < size && hprof_reader_status(in->reader) == HPROF_OK; at += row_size) {
        table->get(in);
        hprof_skip(in->reader, row_size - table->row_size);
    }
}

void snapshot_statics_read_array(struct snapshot_statics *statics, struct snapshot_in *in, uint64_t id, uint32_t size)
{
    if (statics->arrived == statics->count || statics->awaited[statics->arrived].id != id) {
        hprof_skip(in->reader, size);
        return;
    }
    const struct snapshot_awaited *array = &statics->awaited[statics->arrived++];
    if (array->fact)
        read_text(in, array->fact, size);
    else
        read_table(in, array->table, size);
}
