/* Each of these tables refers only to those before it, so the model checks each row as it is read. */
#include "profile/snapshot/census_tables.h"

#include <string.h>

#define PUT_FIGURES(out, ...)                                                                                          \
    put_figures(out, (const uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))
#define GET_FIGURES(in, ...) get_figures(in, (uint64_t *[]){__VA_ARGS__, NULL})

enum {
    CENSUS_SIZE = 8 + 4 + 12 * 8 + 1 + ROW_ESTIMATE_SIZE,
    CLASS_SIZE = 1 + 4 + 2 * 8,
    NODE_SIZE = 1 + 6 * 4 + 5 * 8,
    ROW_SIZE = 1 + 2 * 4 + 5 * 8 + 4 + WIRE_ROW_CLASSES_MAX * (4 + 2 * 8) + WIRE_ROW_SHARERS_MAX * (4 + 8),
    LOADERS_SIZE = 1 + 2 * 4 + 2 * 8,
    PLACE_SIZE = 1 + 8 + 4,
};
_Static_assert(ROW_SIZE == 189, "stored rows have five classes and three other holders");

enum part {
    CLASSES,
    NODES,
    ROWS,
    LOADERS,
    PLACES,
};

static void put_figures(struct encoder *out, const uint64_t *figures, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hprof_put(out->writer, 8, figures[i]);
}

static void get_figures(struct decoder *in, uint64_t **figures)
{
    for (; *figures; figures++)
        **figures = hprof_get(in->reader, 8);
}

static uint32_t get_id(struct decoder *in)
{
    return (uint32_t)hprof_get(in->reader, 4);
}

static void put_text(struct encoder *out, const struct census *census, uint32_t text)
{
    hprof_put(out->writer, 4, encoder_name(out, census_text(census, text)));
}

static uint32_t get_text(struct decoder *in, struct census *census)
{
    const char *text = decoder_name(in, get_id(in));
    return census_add_text(census, text, strlen(text));
}

static void fail_on(struct decoder *in, const char *problem)
{
    hprof_require(in->reader, !problem, problem);
}

/* Class 0 and node 0 are not stored. */
static size_t rows_of(const struct census *census, enum part part)
{
    const size_t counts[] = {census->class_count - 1, census->node_count - 1, census->row_count, census->loaders_count,
                             census->places.count};
    return counts[part];
}

static size_t count_part(const struct profile *profile, enum part part)
{
    size_t count = 0;
    for (size_t i = 0; i < profile->censuses.count; i++)
        count += rows_of(profile->censuses.items[i], part);
    return count;
}

/* Writes which census a row belongs to, and makes `*row` count from that census's first. */
static const struct census *put_owner(struct encoder *out, const struct profile *profile, size_t *row, enum part part)
{
    size_t index = 0;
    while (*row >= rows_of(profile->censuses.items[index], part))
        *row -= rows_of(profile->censuses.items[index++], part);
    hprof_put(out->writer, 1, index);
    return profile->censuses.items[index];
}

/* NULL if there is no such census. */
static struct census *get_owner(struct decoder *in, struct profile *profile)
{
    uint64_t index = hprof_get(in->reader, 1);
    bool known = hprof_require(in->reader, index < profile->censuses.count, "a part of a census has no census");
    return known ? profile->censuses.items[index] : NULL;
}

static size_t count_censuses(const struct profile *profile)
{
    return profile->censuses.count;
}

static void put_census(struct encoder *out, const struct profile *profile, size_t row)
{
    const struct census *census = profile->censuses.items[row];
    const struct wire_census_end *end = &census->totals;
    hprof_put(out->writer, 8, (uint64_t)census->time_ms);
    hprof_put(out->writer, 4, census->cause);
    PUT_FIGURES(out, census->heap_used, census->heap_max, end->objects, end->bytes, end->direct_bytes, end->soft_bytes,
                end->unread, end->pauses, end->pause_us, end->total_pause_us, end->walk_us, end->walk_bytes);
    hprof_put(out->writer, 1, end->forked);
    row_put_estimate(out, &census->unreached);
}

static void get_census(struct decoder *in, struct profile *profile)
{
    if (!hprof_require(in->reader, profile->censuses.count < CENSUSES_MAX, "it has too many censuses"))
        return;
    struct census *census = profile->censuses.items[profile->censuses.count++] = census_new();
    struct wire_census_end end = {0};
    census->time_ms = row_get_count(in);
    census->cause = get_id(in);
    GET_FIGURES(in, &census->heap_used, &census->heap_max, &end.objects, &end.bytes, &end.direct_bytes, &end.soft_bytes,
                &end.unread, &end.pauses, &end.pause_us, &end.total_pause_us, &end.walk_us, &end.walk_bytes);
    end.forked = hprof_get(in->reader, 1) != 0;
    census->unreached = row_get_estimate(in);
    fail_on(in, census_set_totals(census, &end));
}

static size_t count_classes(const struct profile *profile)
{
    return count_part(profile, CLASSES);
}

static void put_class(struct encoder *out, const struct profile *profile, size_t row)
{
    const struct census *census = put_owner(out, profile, &row, CLASSES);
    const struct census_class *class = &census->classes[1 + row];
    put_text(out, census, class->name);
    PUT_FIGURES(out, class->objects, class->bytes);
}

static void get_class(struct decoder *in, struct profile *profile)
{
    struct census *census = get_owner(in, profile);
    if (!census)
        return;
    struct census_class class = {.name = get_text(in, census)};
    GET_FIGURES(in, &class.objects, &class.bytes);
    fail_on(in, census_add_class(census, class));
}

static size_t count_nodes(const struct profile *profile)
{
    return count_part(profile, NODES);
}

static void put_node(struct encoder *out, const struct profile *profile, size_t row)
{
    const struct census *census = put_owner(out, profile, &row, NODES);
    const struct census_node *node = &census->nodes[1 + row];
    hprof_put(out->writer, 4, node->parent);
    hprof_put(out->writer, 4, node->kind);
    put_text(out, census, node->text);
    put_text(out, census, node->thread);
    put_text(out, census, node->loop);
    hprof_put(out->writer, 4, node->class_id);
    PUT_FIGURES(out, node->objects, node->bytes, node->direct_bytes, node->instances, node->largest_bytes);
}

static void get_node(struct decoder *in, struct profile *profile)
{
    struct census *census = get_owner(in, profile);
    if (!census)
        return;
    struct census_node node = {.parent = get_id(in)};
    node.kind = get_id(in);
    node.text = get_text(in, census);
    node.thread = get_text(in, census);
    node.loop = get_text(in, census);
    node.class_id = get_id(in);
    GET_FIGURES(in, &node.objects, &node.bytes, &node.direct_bytes, &node.instances, &node.largest_bytes);
    fail_on(in, census_add_node(census, node));
}

static size_t count_rows(const struct profile *profile)
{
    return count_part(profile, ROWS);
}

static void put_row(struct encoder *out, const struct profile *profile, size_t index)
{
    const struct census *census = put_owner(out, profile, &index, ROWS);
    const struct wire_census_row *row = &census->rows[index];
    hprof_put(out->writer, 4, row->holder);
    hprof_put(out->writer, 4, row->end);
    PUT_FIGURES(out, row->objects, row->bytes, row->direct_bytes, (uint64_t)row->retained_bytes, row->entries);
    hprof_put(out->writer, 1, row->rest);
    hprof_put(out->writer, 1, row->soft);
    hprof_put(out->writer, 1, row->class_count);
    hprof_put(out->writer, 1, row->sharer_count);
    for (size_t i = 0; i < WIRE_ROW_CLASSES_MAX; i++) {
        struct wire_row_class class = i < row->class_count ? row->classes[i] : (struct wire_row_class){0};
        hprof_put(out->writer, 4, class.class_id);
        PUT_FIGURES(out, class.objects, class.bytes);
    }
    for (size_t i = 0; i < WIRE_ROW_SHARERS_MAX; i++) {
        struct wire_row_sharer sharer = i < row->sharer_count ? row->sharers[i] : (struct wire_row_sharer){0};
        hprof_put(out->writer, 4, sharer.node);
        hprof_put(out->writer, 8, sharer.bytes);
    }
}

static void get_row(struct decoder *in, struct profile *profile)
{
    struct census *census = get_owner(in, profile);
    if (!census)
        return;
    struct wire_census_row row = {.holder = get_id(in)};
    row.end = get_id(in);
    GET_FIGURES(in, &row.objects, &row.bytes, &row.direct_bytes);
    row.retained_bytes = (int64_t)hprof_get(in->reader, 8);
    row.entries = hprof_get(in->reader, 8);
    row.rest = hprof_get(in->reader, 1) != 0;
    row.soft = hprof_get(in->reader, 1) != 0;
    row.class_count = hprof_get(in->reader, 1);
    row.sharer_count = hprof_get(in->reader, 1);
    for (size_t i = 0; i < WIRE_ROW_CLASSES_MAX; i++) {
        row.classes[i].class_id = get_id(in);
        GET_FIGURES(in, &row.classes[i].objects, &row.classes[i].bytes);
    }
    for (size_t i = 0; i < WIRE_ROW_SHARERS_MAX; i++) {
        row.sharers[i].node = get_id(in);
        row.sharers[i].bytes = hprof_get(in->reader, 8);
    }
    fail_on(in, census_add_row(census, &row));
}

static size_t count_loaders(const struct profile *profile)
{
    return count_part(profile, LOADERS);
}

static void put_loaders(struct encoder *out, const struct profile *profile, size_t row)
{
    const struct census *census = put_owner(out, profile, &row, LOADERS);
    const struct wire_census_loaders *loaders = &census->loaders[row];
    hprof_put(out->writer, 4, loaders->class_id);
    hprof_put(out->writer, 4, loaders->node);
    PUT_FIGURES(out, loaders->count, loaders->classes);
}

static void get_loaders(struct decoder *in, struct profile *profile)
{
    struct census *census = get_owner(in, profile);
    if (!census)
        return;
    struct wire_census_loaders loaders = {.class_id = get_id(in)};
    loaders.node = get_id(in);
    GET_FIGURES(in, &loaders.count, &loaders.classes);
    fail_on(in, census_add_loaders(census, loaders));
}

static size_t count_places(const struct profile *profile)
{
    return count_part(profile, PLACES);
}

static void put_place(struct encoder *out, const struct profile *profile, size_t row)
{
    const struct census *census = put_owner(out, profile, &row, PLACES);
    hprof_put(out->writer, 8, census->places.items[row].number);
    hprof_put(out->writer, 4, census->places.items[row].node);
}

static void get_place(struct decoder *in, struct profile *profile)
{
    struct census *census = get_owner(in, profile);
    if (!census)
        return;
    struct places *places = &census->places;
    struct place place = {.number = hprof_get(in->reader, 8)};
    place.node = get_id(in);
    bool rises = places->count == 0 || place.number > places->items[places->count - 1].number;
    if (hprof_require(in->reader, rises && place.node > 0 && place.node < census->node_count,
                      "a census places a sample twice, or at an unknown node"))
        places_add(places, place);
}

const struct row_table census_tables[] = {
    {"censuses", CENSUS_SIZE, count_censuses, put_census, get_census},
    {"censusClasses", CLASS_SIZE, count_classes, put_class, get_class},
    {"censusNodes", NODE_SIZE, count_nodes, put_node, get_node},
    {"censusRows", ROW_SIZE, count_rows, put_row, get_row},
    {"censusLoaders", LOADERS_SIZE, count_loaders, put_loaders, get_loaders},
    {"censusPlaces", PLACE_SIZE, count_places, put_place, get_place},
    {0},
};

void census_tables_check(struct decoder *in, const struct profile *profile)
{
    for (size_t i = 0; i < profile->censuses.count; i++)
        fail_on(in, census_check_sums(profile->censuses.items[i]));
}
