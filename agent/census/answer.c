#include "agent/census/answer.h"

#include "wire/encode.h"

#include <string.h>

enum {
    TREE_NODES = 3000,  /* the heaviest, which are kept beside those that a row or a sample needs */
    TREE_PARTS = 20000, /* and none with less than one of so many parts of the heap */
    SPARE_NODES = 2048, /* for roots, so that every sample is at least given its own */
};

struct class_sum {
    uint32_t name;
    bool needed;
    uint64_t objects, bytes;
};

struct place {
    uint64_t number;
    uint32_t node;
    bool further;
};

struct answer {
    const struct walk *walk;
    const struct paths *paths;
    struct pool classes;
    uint32_t *class_ids; /* by text: at first its place in `classes` from 1, then its id in the records */
    uint32_t *node_ids;  /* by node; 0 for one that is left out */
    struct pool order;   /* the nodes that are kept, by their ids in the records */
    struct pool places, numbers;
    enum census_outcome outcome;
};

static void emit(struct answer *answer, const struct wire_record *record)
{
    const struct census_job *job = answer->walk->job;
    if (answer->outcome == CENSUS_DONE && !job->emit(job->context, record))
        answer->outcome = CENSUS_STOPPED;
}

static void *add(struct answer *answer, struct pool *pool, size_t count, size_t size)
{
    void *added = pool_add(pool, count, size);
    if (!added)
        answer->outcome = CENSUS_NO_MEMORY;
    return added;
}

static struct wire_text text_of(const struct answer *answer, uint32_t text)
{
    return wire_text_of(labels_text(answer->paths->labels, text));
}

static size_t loaders_count(const struct answer *answer)
{
    size_t count = answer->walk->extras.loaders.count;
    return count < WIRE_CENSUS_LOADERS_MAX ? count : WIRE_CENSUS_LOADERS_MAX;
}

static struct class_sum *class_sum(struct answer *answer, uint32_t name)
{
    if (!answer->class_ids[name]) {
        answer->class_ids[name] = (uint32_t)++answer->classes.count;
        ((struct class_sum *)answer->classes.items)[answer->classes.count - 1].name = name;
    }
    return (struct class_sum *)answer->classes.items + answer->class_ids[name] - 1;
}

static int heavier_class_first(const void *left, const void *right)
{
    const struct class_sum *a = left, *b = right;
    return a->bytes != b->bytes ? (a->bytes > b->bytes ? -1 : 1) : (a->name > b->name) - (a->name < b->name);
}

static void emit_classes(struct answer *answer, const struct rows *rows)
{
    const struct path_cell *cells = answer->paths->cells.items;
    for (size_t i = 1; i < answer->paths->cells.count; i++) {
        class_sum(answer, cells[i].class_name)->objects += cells[i].objects;
        class_sum(answer, cells[i].class_name)->bytes += cells[i].bytes;
    }
    for (const struct wire_census_row *row = rows->items; row < rows->items + rows->count; row++) {
        for (size_t i = 0; i < row->class_count; i++)
            class_sum(answer, (uint32_t)row->classes[i].class_id)->needed = true;
    }
    const struct extras_loaders *loaders = answer->walk->extras.loaders.items;
    for (size_t i = 0; i < loaders_count(answer); i++)
        class_sum(answer, loaders[i].class_name)->needed = true;

    const struct class_sum *sums = answer->classes.items;
    pool_sort(answer->classes.items, answer->classes.count, sizeof *sums, heavier_class_first);
    size_t room = WIRE_CENSUS_CLASSES_MAX;
    for (size_t i = 0; i < answer->classes.count; i++)
        room -= sums[i].needed;
    uint32_t id = 0;
    for (const struct class_sum *sum = sums; sum < sums + answer->classes.count; sum++) {
        bool kept = sum->needed || room > 0;
        room -= kept && !sum->needed;
        answer->class_ids[sum->name] = kept ? ++id : 0;
        if (kept)
            emit(answer, &(struct wire_record){WIRE_CENSUS_CLASS,
                                               .census_class = {text_of(answer, sum->name), sum->objects, sum->bytes}});
    }
}

/* Keeps as much of the node's path as there is room for, and returns the id of its last kept node. */
static uint32_t keep(struct answer *answer, uint32_t node)
{
    uint32_t missing[WIRE_CENSUS_DEPTH_MAX];
    size_t count = 0;
    for (; node && !answer->node_ids[node]; node = paths_node(answer->paths, node)->parent)
        missing[count++] = node;
    while (count > 0 && answer->order.count < WIRE_CENSUS_NODES_MAX - (node ? SPARE_NODES : 0)) {
        node = missing[--count];
        ((uint32_t *)answer->order.items)[answer->order.count++] = node;
        answer->node_ids[node] = (uint32_t)answer->order.count;
    }
    return answer->node_ids[node];
}

static void keep_heavy(struct answer *answer)
{
    const struct paths *paths = answer->paths;
    uint64_t least = paths_node(paths, 0)->bytes / TREE_PARTS + 1;
    for (size_t count = SIZE_MAX; count > TREE_NODES; least += count > TREE_NODES ? least / 4 + 1 : 0) {
        count = 0;
        for (uint32_t id = 1; id < paths->nodes.count; id++)
            count += paths_node(paths, id)->bytes + paths_node(paths, id)->direct >= least;
    }
    for (uint32_t id = 1; id < paths->nodes.count; id++) {
        if (paths_node(paths, id)->bytes + paths_node(paths, id)->direct >= least)
            keep(answer, id);
    }
}

static void keep_samples(struct answer *answer, bool asked)
{
    const struct census_job *job = answer->walk->job;
    for (size_t i = 0; i < job->sample_count; i++) {
        const struct witness *sample = witnesses_get(&answer->walk->witnesses, i);
        for (size_t nth = 0; job->samples[i].asked == asked && nth <= WITNESS_FURTHER_MAX; nth++) {
            uint32_t node = nth == 0 ? sample->node : sample->further[nth - 1], id = keep(answer, node);
            if (node && !id)
                break; /* not even its root fits, and it can have no further place without a first */
            struct place *place = id || nth == 0 ? add(answer, &answer->places, 1, sizeof *place) : NULL;
            if (place)
                *place = (struct place){job->samples[i].number, id, nth > 0};
        }
    }
}

static int by_text(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static struct wire_text loop_of(const struct answer *answer, const struct path_node *node, char text[WIRE_TEXT_MAX])
{
    const char *names[PATHS_LOOPS];
    size_t count = 0, length = 0;
    for (size_t i = 0; i < PATHS_LOOPS && node->loops[i]; i++) {
        struct label label = labels_get(answer->paths->labels, node->loops[i]);
        if (label.kind == WIRE_LINK_ELEMENT || label.text)
            names[count++] = label.text ? labels_text(answer->paths->labels, label.text) : "[]";
    }
    pool_sort(names, count, sizeof *names, by_text);
    for (size_t i = 0; i < count && length + 1 + strlen(names[i]) <= WIRE_TEXT_MAX; i++) {
        if (i > 0)
            text[length++] = '|';
        memcpy(text + length, names[i], strlen(names[i])); /* NOLINT(bugprone-not-null-terminated-result) */
        length += strlen(names[i]);
    }
    return (struct wire_text){text, length};
}

static void emit_nodes(struct answer *answer)
{
    for (size_t i = 0; i < answer->order.count; i++) {
        const struct path_node *node = paths_node(answer->paths, ((const uint32_t *)answer->order.items)[i]);
        struct label label = labels_get(answer->paths->labels, node->label);
        /* An instance's weight includes its direct memory. */
        double heap_share = node->direct ? (double)node->bytes / (double)(node->bytes + node->direct) : 1;
        uint64_t largest = node->instances <= 1 ? node->bytes : (uint64_t)((double)node->largest * heap_share);
        char loop[WIRE_TEXT_MAX];
        struct wire_census_node record = {.parent = answer->node_ids[node->parent],
                                          .kind = label.kind,
                                          .text = text_of(answer, label.text),
                                          .thread = text_of(answer, label.thread),
                                          .loop = loop_of(answer, node, loop),
                                          .class_id = node->own_objects ? answer->class_ids[node->class_name] : 0,
                                          .objects = node->objects,
                                          .bytes = node->bytes,
                                          .direct_bytes = node->direct,
                                          .instances = node->instances,
                                          .largest_bytes = largest < node->bytes ? largest : node->bytes};
        emit(answer, &(struct wire_record){WIRE_CENSUS_NODE, .census_node = record});
    }
}

static int heavier_row_first(const void *left, const void *right)
{
    const struct wire_census_row *a = left, *b = right;
    return a->bytes != b->bytes ? (a->bytes > b->bytes ? -1 : 1) : (a->holder > b->holder) - (a->holder < b->holder);
}

/* Gives the rows the ids of the records. One whose path does not fit is left out. */
static void keep_rows(struct answer *answer, struct rows *rows)
{
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        struct wire_census_row row = rows->items[i];
        if (keep(answer, (uint32_t)row.end) != answer->node_ids[row.end] || !answer->node_ids[row.end])
            continue;
        row.holder = answer->node_ids[row.holder];
        row.end = answer->node_ids[row.end];
        for (size_t j = 0; j < row.class_count; j++)
            row.classes[j].class_id = answer->class_ids[row.classes[j].class_id];
        for (size_t j = 0; j < row.sharer_count; j++) {
            row.sharers[j].node = keep(answer, (uint32_t)row.sharers[j].node);
            row.sharer_count = row.sharers[j].node ? row.sharer_count : j;
        }
        rows->items[kept++] = row;
    }
    rows->count = kept;
    pool_sort(rows->items, rows->count, sizeof *rows->items, heavier_row_first);
}

static int by_place(const void *left, const void *right)
{
    const struct place *a = left, *b = right;
    if (a->node != b->node || a->further != b->further)
        return a->further != b->further ? a->further - b->further : (a->node > b->node ? 1 : -1);
    return (a->number > b->number) - (a->number < b->number);
}

static void emit_places(struct answer *answer)
{
    const struct place *places = answer->places.items, *end = places + answer->places.count;
    uint64_t *numbers = answer->numbers.items;
    pool_sort(answer->places.items, answer->places.count, sizeof *places, by_place);
    for (const struct place *at = places; at < end;) {
        struct wire_census_place place = {at->node, at->further, 0, numbers};
        for (; at < end && at->node == place.node && at->further == place.further; at++) {
            if (place.count > 0 && numbers[place.count - 1] == at->number)
                continue; /* both its further paths were cut short, to the same node */
            if (place.count == WIRE_BATCH_MAX)
                break;
            numbers[place.count++] = at->number;
        }
        emit(answer, &(struct wire_record){WIRE_CENSUS_PLACE, .census_place = place});
    }
}

static void emit_all(struct answer *answer, struct rows *rows)
{
    const struct extras_loaders *loaders = answer->walk->extras.loaders.items;
    emit_classes(answer, rows);
    keep_rows(answer, rows);
    keep_heavy(answer);
    for (size_t i = 0; i < loaders_count(answer); i++)
        keep(answer, loaders[i].node);
    keep_samples(answer, true);
    keep_samples(answer, false);
    emit_nodes(answer);
    for (size_t i = 0; i < rows->count; i++)
        emit(answer, &(struct wire_record){WIRE_CENSUS_ROW, .census_row = rows->items[i]});
    for (size_t i = 0; i < loaders_count(answer); i++) {
        struct wire_census_loaders record = {answer->class_ids[loaders[i].class_name],
                                             answer->node_ids[loaders[i].node], loaders[i].count, loaders[i].classes};
        if (record.node)
            emit(answer, &(struct wire_record){WIRE_CENSUS_LOADERS, .census_loaders = record});
    }
    emit_places(answer);
}

enum census_outcome answer_emit(const struct walk *walk, struct rows *rows)
{
    struct answer answer = {.walk = walk, .paths = &walk->paths};
    struct pool class_ids = {0}, node_ids = {0};
    size_t texts = walk->paths.labels->starts.count + 1;
    answer.class_ids = pool_add(&class_ids, texts, sizeof(uint32_t));
    answer.node_ids = pool_add(&node_ids, walk->paths.nodes.count, sizeof(uint32_t));
    if (answer.class_ids && answer.node_ids && pool_reserve(&answer.classes, texts * sizeof(struct class_sum)) &&
        pool_reserve(&answer.order, WIRE_CENSUS_NODES_MAX * sizeof(uint32_t)) &&
        pool_reserve(&answer.numbers, WIRE_BATCH_MAX * sizeof(uint64_t)))
        emit_all(&answer, rows);
    else
        answer.outcome = CENSUS_NO_MEMORY;
    struct pool *pools[] = {&class_ids, &node_ids, &answer.classes, &answer.order, &answer.places, &answer.numbers};
    for (size_t i = 0; i < sizeof pools / sizeof pools[0]; i++)
        pool_release(pools[i]);
    return answer.outcome;
}
