#include "tests/unit/made_heap.h"

#include <check.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LOW = 0x12345678, /* not aligned to a block of marks */
    SPACING = 24,
};

/* ck_assert writes to a pipe each time, which is too slow for millions of objects. */
#define REQUIRE(condition) ((condition) ? (void)0 : ck_abort_msg("%s", #condition))

struct made_heap made;
struct made_census census;

void made_clear(void)
{
    for (size_t i = 0; i < made.object_count; i++)
        free(made.objects[i].edges);
    for (size_t i = 1; i <= census.class_count; i++)
        free((void *)census.classes[i].name.bytes);
    for (size_t i = 1; i <= census.node_count; i++) {
        free((void *)census.nodes[i].text.bytes);
        free((void *)census.nodes[i].loop.bytes);
    }
    free(made.objects);
    free(made.roots);
    labels_release(&made.labels);
    memset(&made, 0, sizeof made);
    memset(&census, 0, sizeof census);
}

/* Room for one more, in an array that doubles. */
static void *grown(void *items, size_t count, size_t size)
{
    if (count & (count - 1))
        return items;
    items = realloc(items, (count ? count * 2 : 1) * size);
    if (!items)
        abort();
    return items;
}

uint32_t made_label(const char *text, enum wire_link_kind kind, enum label_tier tier, unsigned flags)
{
    uint32_t id = labels_add_text(&made.labels, text);
    return labels_add(&made.labels, (struct label){id, 0, (uint8_t)kind, (uint8_t)tier, (uint8_t)flags});
}

uint32_t made_field(const char *name)
{
    if (strcmp(name, "[]") == 0)
        return made_label("", WIRE_LINK_ELEMENT, 0, 0);
    char text[WIRE_TEXT_MAX];
    snprintf(text, sizeof text, "%.*s", (int)strcspn(name, "*"), name);
    unsigned flags = (strncmp(name, "java.", 5) == 0 ? 0 : LABEL_OWN) | (strchr(name, '*') ? LABEL_LOOP : 0);
    return made_label(text, WIRE_LINK_FIELD, 0, flags);
}

size_t made_new(const char *class_name, uint64_t size)
{
    made.objects = grown(made.objects, made.object_count, sizeof *made.objects);
    made.objects[made.object_count] =
        (struct made_object){.class_name = labels_add_text(&made.labels, class_name), .size = size};
    made.bytes += size;
    return made.object_count++;
}

uintptr_t made_address(size_t object)
{
    return LOW + object * SPACING;
}

size_t made_object_at(uintptr_t address)
{
    return (address - LOW) / SPACING;
}

void made_edge(size_t from, uint32_t label, size_t to)
{
    struct made_object *object = &made.objects[from];
    object->edges = grown(object->edges, object->edge_count, sizeof *object->edges);
    object->edges[object->edge_count++] = (struct heap_edge){made_address(to), label};
}

void made_link(size_t from, const char *field, size_t to)
{
    made_edge(from, made_field(field), to);
}

void made_root(uint32_t label, size_t object)
{
    made.roots = grown(made.roots, made.root_count, sizeof *made.roots);
    made.roots[made.root_count++] =
        (struct heap_root){made_address(object), label, labels_get(&made.labels, label).kind == WIRE_LINK_THREAD};
}

void made_static(const char *name, size_t object)
{
    bool jdk = strncmp(name, "java.", 5) == 0;
    made_root(made_label(name, WIRE_LINK_STATIC, jdk ? TIER_JDK_STATIC : 0, LABEL_ROOT | (jdk ? 0 : LABEL_OWN)),
              object);
}

struct made_place *made_sample(size_t object, bool asked)
{
    REQUIRE(made.sample_count < MADE_SAMPLES_MAX);
    made.samples[made.sample_count] = (struct census_sample){made.sample_count + 1, made_address(object), asked};
    return &census.places[made.sample_count++];
}

static bool read_object(void *context, const struct heap_place *place, struct heap_object *out)
{
    (void)context;
    size_t index = made_object_at(place->object);
    if (index >= made.object_count)
        return false;
    const struct made_object *object = &made.objects[index];
    out->class_name = object->class_name;
    out->defined = object->defined;
    out->size = object->size;
    out->direct_address = object->direct_address;
    out->direct_size = object->direct_size;
    size_t left = object->edge_count - place->position;
    out->edge_count = left < HEAP_EDGES_MAX ? left : HEAP_EDGES_MAX;
    out->next = left > HEAP_EDGES_MAX ? place->position + HEAP_EDGES_MAX : 0;
    for (size_t i = 0; i < out->edge_count; i++)
        out->edges[i] = object->edges[place->position + i];
    return true;
}

static bool go_on(void *context)
{
    (void)context;
    return ++made.chores != made.stop_at;
}

static struct wire_text copy_of(struct wire_text text)
{
    return (struct wire_text){strndup(text.bytes, text.length), text.length};
}

static void take_place(const struct wire_census_place *place)
{
    REQUIRE(place->node <= census.node_count && place->count <= WIRE_BATCH_MAX);
    for (size_t i = 0; i < place->count; i++) {
        REQUIRE(i == 0 || place->numbers[i] > place->numbers[i - 1]);
        struct made_place *found = &census.places[place->numbers[i] - 1];
        if (place->further)
            found->further[found->further_count++] = place->node;
        else
            found->node = place->node;
        found->firsts += !place->further;
    }
}

static bool take_record(void *last, const struct wire_record *record)
{
    REQUIRE(record->type >= *(enum wire_type *)last);
    *(enum wire_type *)last = record->type;
    if (record->type == WIRE_CENSUS_CLASS) {
        REQUIRE(census.class_count < WIRE_CENSUS_CLASSES_MAX);
        census.classes[++census.class_count] = record->census_class;
        census.classes[census.class_count].name = copy_of(record->census_class.name);
    } else if (record->type == WIRE_CENSUS_NODE) {
        REQUIRE(census.node_count < WIRE_CENSUS_NODES_MAX && record->census_node.parent <= census.node_count);
        struct wire_census_node *node = &census.nodes[++census.node_count];
        *node = record->census_node;
        node->text = copy_of(node->text);
        node->loop = copy_of(node->loop);
    } else if (record->type == WIRE_CENSUS_ROW) {
        REQUIRE(census.row_count < WIRE_CENSUS_ROWS_MAX && record->census_row.end <= census.node_count);
        census.rows[census.row_count++] = record->census_row;
    } else if (record->type == WIRE_CENSUS_LOADERS) {
        REQUIRE(census.loaders_count < WIRE_CENSUS_LOADERS_MAX);
        census.loaders[census.loaders_count++] = record->census_loaders;
    } else {
        take_place(&record->census_place);
    }
    return true;
}

void made_take(bool one_pass)
{
    enum wire_type last = WIRE_CENSUS_CLASS;
    struct heap heap = {
        LOW, made_address(made.object_count + 1), 4, made.roots, made.root_count, &made.labels, read_object, NULL};
    struct census_job job = {&heap, made.bytes,  made.samples, made.sample_count, one_pass, NULL,
                             go_on, take_record, &last};
    census.outcome = census_take(&job, &census.end);
}

const char *made_path(uint64_t node)
{
    static char path[MADE_PATH_SIZE];
    const struct wire_census_node *links[WIRE_CENSUS_DEPTH_MAX];
    size_t depth = 0, length = 0;
    for (; node; node = census.nodes[node].parent)
        links[depth++] = &census.nodes[node];
    for (*path = '\0'; depth-- > 0;) {
        const struct wire_census_node *link = links[depth];
        length += (size_t)snprintf(path + length, sizeof path - length, "%s%s%s%s%s", length ? " > " : "",
                                   link->kind == WIRE_LINK_ELEMENT ? "[]" : link->text.bytes,
                                   link->loop.length ? "(" : "", link->loop.bytes, link->loop.length ? ")" : "");
    }
    return path;
}
