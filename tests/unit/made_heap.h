/* A heap that a test builds object by object, and the census of it. There is one of each in a test. */
#ifndef TESTS_MADE_HEAP_H
#define TESTS_MADE_HEAP_H

#include "agent/census/census.h"

enum {
    MADE_SAMPLES_MAX = 8192,
    MADE_PATH_SIZE = 8192,
};

struct made_object {
    uint32_t class_name, defined;
    uint64_t size, direct_address, direct_size;
    struct heap_edge *edges;
    size_t edge_count;
};

/* Objects are numbered from 0. */
extern struct made_heap {
    struct labels labels;
    struct made_object *objects;
    struct heap_root *roots;
    size_t object_count, root_count;
    struct census_sample samples[MADE_SAMPLES_MAX];
    size_t sample_count;
    uint64_t bytes;
    size_t chores, stop_at; /* calls of go_on, and the one that says no, if not 0 */
} made;

/* Its ids are those of the records. */
extern struct made_census {
    enum census_outcome outcome;
    struct wire_census_end end;
    struct wire_census_class classes[WIRE_CENSUS_CLASSES_MAX + 1];
    struct wire_census_node nodes[WIRE_CENSUS_NODES_MAX + 1];
    struct wire_census_row rows[WIRE_CENSUS_ROWS_MAX];
    struct wire_census_loaders loaders[WIRE_CENSUS_LOADERS_MAX];
    size_t class_count, node_count, row_count, loaders_count;
    struct made_place {
        size_t firsts, further_count;
        uint64_t node, further[4];
    } places[MADE_SAMPLES_MAX]; /* by the sample's number, less 1 */
} census;

/* Forgets the heap and the census. It is the fixture of each test. */
void made_clear(void);

uint32_t made_label(const char *text, enum wire_link_kind kind, enum label_tier tier, unsigned flags);

/* A name that starts with "java." is the JDK's, one that ends in "*" is a loop, and "[]" is an element. */
uint32_t made_field(const char *name);

size_t made_new(const char *class_name, uint64_t size);
uintptr_t made_address(size_t object);
size_t made_object_at(uintptr_t address);
void made_edge(size_t from, uint32_t label, size_t to);
void made_link(size_t from, const char *field, size_t to);
void made_root(uint32_t label, size_t object);
void made_static(const char *name, size_t object);

/* Returns its place in `census`. */
struct made_place *made_sample(size_t object, bool asked);

void made_take(bool one_pass);

/* Such as "Shop.ORDERS > java.Map.table > [](java.Node.next)". Valid until the next call. */
const char *made_path(uint64_t node);

#endif
