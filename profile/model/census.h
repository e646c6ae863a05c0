/*
 * A census: what held the whole heap at one moment. wire/census.h says what its parts mean. It has texts of its own, so
 * it stays as it is when its profile is pruned.
 */
#ifndef PROFILE_MODEL_CENSUS_H
#define PROFILE_MODEL_CENSUS_H

#include "profile/model/places.h"
#include "profile/util/estimate.h"
#include "profile/util/intern.h"
#include "wire/census.h"

enum {
    CENSUSES_MAX = 4, /* in a profile */
    CENSUS_NO_TEXT = 0,
};

struct census_class {
    uint32_t name; /* a text */
    uint64_t objects, bytes;
};

struct census_node {
    uint32_t parent;             /* an earlier node, or 0 for a root */
    uint32_t kind;               /* an enum wire_link_kind */
    uint32_t text, thread, loop; /* texts */
    uint32_t class_id;
    uint64_t objects, bytes, direct_bytes, instances, largest_bytes;
};

/*
 * Every id in it is valid, and no array is NULL. Class 0 has the empty name, and node 0 is above the roots and has the
 * totals.
 */
struct census {
    int64_t time_ms; /* of its pause, since 1970 */
    uint32_t cause;  /* an enum wire_census_cause */
    uint64_t heap_used, heap_max;
    struct wire_census_end totals;
    struct estimate unreached; /* the tracked samples that had survived a collection, and that no root led to */

    struct intern texts;
    struct census_class *classes; /* heaviest first, after class 0 */
    struct census_node *nodes;
    struct wire_census_row *rows; /* heaviest first */
    struct wire_census_loaders *loaders;
    struct places places; /* only in a JVM's latest: the first place of each sample that it reached */
    size_t class_count, node_count, row_count, loaders_count; /* the first two include item 0 */
    size_t class_capacity, node_capacity, row_capacity, loaders_capacity;
};

/* The last few of a JVM, oldest first. Starts zeroed, and owns them. */
struct censuses {
    struct census *items[CENSUSES_MAX];
    size_t count;
};

/* Has the empty text, class 0 and node 0, and nothing else. */
struct census *census_new(void);

/* These two take NULL. */
void census_free(struct census *census);
size_t census_measure(const struct census *census);

/* Cleans and cuts it as symtab_add_string does. */
uint32_t census_add_text(struct census *census, const char *bytes, size_t length);
const char *census_text(const struct census *census, uint32_t id);

/*
 * What these add may come from anyone, so they check all but the ids of its texts. They return NULL, or what is wrong
 * with it. A class or a node gets the next id.
 */
const char *census_add_class(struct census *census, struct census_class class);
const char *census_add_node(struct census *census, struct census_node node);
const char *census_add_row(struct census *census, const struct wire_census_row *row);
const char *census_add_loaders(struct census *census, struct wire_census_loaders loaders);
const char *census_set_totals(struct census *census, const struct wire_census_end *totals);

/* For a census that has all its parts: NULL, or which of them hold more than their whole. */
const char *census_check_sums(const struct census *census);

/* The nodes in its path: 1 for a root. */
size_t census_depth(const struct census *census, uint32_t node);

/* Also true of the node itself. */
bool census_is_under(const struct census *census, uint32_t node, uint32_t above);

/* NULL if there is none. */
const struct census *census_latest(const struct censuses *censuses);

/*
 * Takes the census over as the latest. Without room the oldest goes, but never one that explains a failure: the last
 * that a full heap caused, and the last before the OutOfMemoryError, if that time is not 0. One that only
 * confirms growth takes the place of the oldest of its own kind, if there is any.
 */
void census_keep(struct censuses *censuses, struct census *census, int64_t out_of_memory_ms);

size_t census_measure_all(const struct censuses *censuses);
void census_free_all(struct censuses *censuses);

#endif
