#include "profile/census/census_ending.h"

#include "profile/model/symtab.h"
#include "profile/util/memory.h"
#include "profile/util/text.h"

#include <math.h>
#include <string.h>

enum {
    RECENT_MS = 10 * 60 * 1000
};

/*
 * A census of a heap that was still mostly empty names the wrong field, and so does one after the program has let go
 * of what filled it. So those that found the heap at least half full go first.
 */
static const struct census *nearest_census(const struct censuses *censuses, int64_t time_ms)
{
    const struct census *best = NULL;
    double least = INFINITY;
    bool best_is_full = false;
    for (size_t i = 0; i < censuses->count; i++) {
        const struct census *census = censuses->items[i];
        double distance = fabs((double)census->time_ms - (double)time_ms);
        bool full = census->cause == WIRE_CENSUS_HEAP_FULL || census->totals.bytes >= census->heap_max / 2;
        bool tells = full || (census->time_ms <= time_ms && distance <= RECENT_MS);
        if (tells && (full != best_is_full ? full : distance <= least)) {
            best = census;
            least = distance;
            best_is_full = full;
        }
    }
    return best;
}

static const struct census *telling_census(const struct censuses *censuses, const struct jvm_info *facts)
{
    if (facts->out_of_memory_errors > 0)
        return nearest_census(censuses, facts->out_of_memory_ms);
    if (strcmp(facts->state, FACT_LOST) == 0)
        return nearest_census(censuses, facts->time_ms);
    const struct census *latest = census_latest(censuses);
    return latest && latest->cause == WIRE_CENSUS_HEAP_FULL ? latest : NULL;
}

struct census_ending census_ending_of(const struct censuses *censuses, const struct jvm_info *facts)
{
    const struct census *census = telling_census(censuses, facts);
    for (size_t i = 0; census && i < census->row_count; i++) {
        const struct wire_census_row *row = &census->rows[i];
        if (row->soft)
            continue;
        struct census_path path = census_path_of_row(census, row, HOLDERS_FULL);
        return (struct census_ending){path.links,          census_path_of_row(census, row, HOLDERS_BRIEF).links,
                                      path.holder,         census->time_ms,
                                      (int64_t)row->bytes, (int64_t)census->totals.bytes};
    }
    return (struct census_ending){0};
}

void census_ending_clear(struct census_ending *ending)
{
    string_list_clear(&ending->path);
    string_list_clear(&ending->brief);
    *ending = (struct census_ending){0};
}

json_t *census_ending_json(const struct census_ending *ending)
{
    if (ending->path.count == 0)
        return NULL;
    struct string_list holder = {.items = ending->path.items, .count = ending->holder + 1};
    return json_pack("{s:o, s:o, s:o, s:I, s:I, s:I}", "path", string_list_json(&ending->path), "holder",
                     string_list_json(&holder), "brief_path", string_list_json(&ending->brief), "bytes",
                     (json_int_t)ending->bytes, "census_bytes", (json_int_t)ending->census_bytes, "time_ms",
                     (json_int_t)ending->time_ms);
}

static struct string_list parse_links(const json_t *array)
{
    struct string_list links = {0};
    for (size_t i = 0; i < json_array_size(array) && json_is_string(json_array_get(array, i)); i++) {
        const json_t *link = json_array_get(array, i);
        char clean[3 * SYMTAB_TEXT_MAX]; /* a variable, its thread, and the words around them */
        text_clean(clean, sizeof clean, json_string_value(link), json_string_length(link));
        string_list_add(&links, memory_format("%s", clean));
    }
    return links;
}

struct census_ending census_ending_parse(const json_t *json)
{
    struct census_ending ending = {
        .path = parse_links(json_object_get(json, "path")),
        .brief = parse_links(json_object_get(json, "brief_path")),
        .holder = json_array_size(json_object_get(json, "holder")) - 1,
        .time_ms = json_integer_value(json_object_get(json, "time_ms")),
        .bytes = json_integer_value(json_object_get(json, "bytes")),
        .census_bytes = json_integer_value(json_object_get(json, "census_bytes")),
    };
    if (ending.holder >= ending.path.count || ending.brief.count != ending.path.count)
        census_ending_clear(&ending);
    return ending;
}
