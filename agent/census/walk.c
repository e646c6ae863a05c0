#include "agent/census/walk.h"

enum {
    SHORT_LIST = 4,      /* a hash bucket is seldom longer */
    WAITING_MAX = 16384, /* arrays, and lists; any more are walked at once */
    MANY_OBJECTS = 1000,
    FRONTIER_MIN = 60000,
    NODES_MIN = 16384,
    /* With these the frontier, its instances and the paths take about a hundredth of the heap each. */
    HEAP_BYTES_PER_ENTRY = 8192,
    HEAP_BYTES_PER_NODE = 16384,
    HEAVY_PARTS = 4096,
};

/* Beside an entry's label. */
#define CLAIMED ((uint32_t)1 << 31) /* the target has been marked for this root */
#define MORE ((uint32_t)1 << 30)    /* the rest of a long array; `from` has the position */

static size_t at_least(size_t value, size_t least)
{
    return value > least ? value : least;
}

bool walk_open(struct walk *walk, const struct census_job *job)
{
    *walk = (struct walk){.job = job, .becomes[MARK_NONE] = MARK_DONE, .counting = true};
    walk->frontier.limit = at_least(job->heap_used / HEAP_BYTES_PER_ENTRY, FRONTIER_MIN);
    walk->arrays.limit = walk->lists.limit = SIZE_MAX;
    walk->spill_label = labels_add(job->heap->labels, (struct label){.kind = WIRE_LINK_FIELD, .flags = LABEL_SILENT});
    return marks_open(&walk->marks, job->heap) && marks_open(&walk->spill.marks, job->heap) &&
           paths_open(&walk->paths, job->heap->labels, at_least(job->heap_used / HEAP_BYTES_PER_NODE, NODES_MIN)) &&
           instances_open(&walk->instances, &walk->paths, at_least(job->heap_used / HEAVY_PARTS, 1024)) &&
           witnesses_open(&walk->witnesses, job);
}

void walk_close(struct walk *walk)
{
    marks_close(&walk->marks);
    marks_close(&walk->spill.marks);
    paths_close(&walk->paths);
    instances_close(&walk->instances);
    witnesses_close(&walk->witnesses);
    extras_release(&walk->extras);
    frontier_release(&walk->frontier);
    frontier_release(&walk->arrays);
    frontier_release(&walk->lists);
    pool_release(&walk->overflow.bytes);
    for (size_t tier = 0; tier < TIERS; tier++)
        pool_release(&walk->later[tier].bytes);
}

size_t walk_resident(const struct walk *walk)
{
    size_t bytes = marks_resident(&walk->marks) + paths_resident(&walk->paths) + instances_resident(&walk->instances) +
                   witnesses_resident(&walk->witnesses) + extras_resident(&walk->extras) +
                   pool_resident(&walk->frontier.ring) + pool_resident(&walk->arrays.ring) +
                   pool_resident(&walk->lists.ring) + pool_resident(&walk->overflow.bytes) +
                   marks_resident(&walk->spill.marks);
    for (size_t tier = 0; tier < TIERS; tier++)
        bytes += pool_resident(&walk->later[tier].bytes);
    return bytes;
}

static inline void need(struct walk *walk, bool got_memory)
{
    if (!got_memory)
        walk->outcome = CENSUS_NO_MEMORY;
}

static inline struct instance *instance(const struct walk *walk, uint32_t id)
{
    return instances_get(&walk->instances, id);
}

void walk_start(struct walk *walk)
{
    const struct heap *heap = walk->job->heap;
    marks_level(&walk->marks, MARK_NONE);
    for (size_t tier = 0; tier < TIERS; tier++)
        backlog_clear(&walk->later[tier]);
    for (const struct heap_root *root = heap->roots; root < heap->roots + heap->root_count; root++) {
        struct frontier_entry entry = {root->target, root->label, 0};
        struct marks_spot spot = {0};
        if (root->claims && marks_cover(&walk->marks, root->target))
            spot = marks_find(&walk->marks, root->target);
        if (spot.word && marks_get(spot) == MARK_NONE) {
            marks_set(spot, MARK_DONE);
            entry.label |= CLAIMED;
        }
        need(walk, backlog_push(&walk->later[labels_get(heap->labels, root->label).tier], entry));
    }
}

bool walk_spill(struct walk *walk, uintptr_t target)
{
    if (!marks_cover(&walk->marks, target) || target % 8 != 0)
        return false;
    struct marks_spot spot = marks_find(&walk->marks, target);
    need(walk, spot.word && (!walk->becomes[marks_get(spot)] || spill_add(&walk->spill, target)));
    return true;
}

/* The spill has one node: where the first of its objects' paths began to repeat or to spread out. */
static void spill_edges(struct walk *walk, uint32_t node)
{
    if (walk->spill.count == 0) {
        walk->spill_node = node;
        for (uint32_t at = node; at && paths_node(&walk->paths, at)->soft == paths_node(&walk->paths, node)->soft;
             at = paths_node(&walk->paths, at)->parent) {
            const struct path_node *above = paths_node(&walk->paths, at);
            if (above->cell && ((const struct path_cell *)walk->paths.cells.items)[above->cell].objects > MANY_OBJECTS)
                walk->spill_node = at;
        }
        paths_node(&walk->paths, walk->spill_node)->pinned = true;
    }
    if (!paths_is_under(&walk->paths, node, walk->spill_node) ||
        paths_node(&walk->paths, node)->soft != paths_node(&walk->paths, walk->spill_node)->soft)
        return;
    struct heap_object *object = &walk->object;
    size_t kept = 0;
    for (const struct heap_edge *edge = object->edges; edge < object->edges + object->edge_count; edge++) {
        struct label label = labels_get(walk->paths.labels, edge->label);
        if (label.tier > walk->tier || label.flags & LABEL_ROOT || label.kind == WIRE_LINK_SOFT ||
            (walk->cuts && cuts_find(walk->cuts, edge->target, edge->label)) || !walk_spill(walk, edge->target))
            object->edges[kept++] = *edge;
    }
    object->edge_count = kept;
}

/* Puts in line the edges that were just read, as held by that instance. */
static inline void push_edges(struct walk *walk, uint32_t from)
{
    const struct heap_object *object = &walk->object;
    if (walk_is_crowded(walk) && object->edge_count > 0)
        spill_edges(walk, instance(walk, from)->node);
    instance(walk, from)->holds += (uint32_t)object->edge_count;
    for (const struct heap_edge *edge = object->edges; edge < object->edges + object->edge_count; edge++)
        need(walk, frontier_push(&walk->frontier, (struct frontier_entry){edge->target, edge->label, from}));
}

/* The rest goes in line before the edges, so that it comes after them when the newest is taken first. */
static void read_more(struct walk *walk, struct frontier_entry entry)
{
    const struct heap *heap = walk->job->heap;
    struct instance *rest = instance(walk, entry.from);
    struct heap_place place = {entry.target, rest->position, 0, paths_node(&walk->paths, rest->node)->root};
    if (!heap->read(heap->context, &place, &walk->object))
        walk->object.next = walk->object.edge_count = 0;
    rest->position = walk->object.next;
    if (rest->position)
        need(walk, frontier_push(&walk->frontier, entry));
    push_edges(walk, rest->parent);
    if (!rest->position)
        instances_let_go(&walk->instances, entry.from);
}

static void leave_rest(struct walk *walk, uintptr_t array, uint32_t holder)
{
    instance(walk, holder)->holds++;
    struct frontier_entry entry = {array, MORE,
                                   instances_add(&walk->instances, holder, instance(walk, holder)->node, 0, 0)};
    instance(walk, entry.from)->position = walk->object.next;
    need(walk, entry.from && frontier_push(walk->arrays.count < WAITING_MAX ? &walk->arrays : &walk->frontier, entry));
}

static void count(struct walk *walk, uintptr_t address, uint32_t node)
{
    const struct heap_object *object = &walk->object;
    paths_count(&walk->paths, node, object->class_name, object->size);
    if (object->direct_size || object->defined)
        need(walk, extras_note(&walk->extras, &walk->paths, node, object));
    if (object->direct_size && walk->job->meet_buffer)
        walk->job->meet_buffer(walk->job->context, object->direct_address);
    struct witness *sample = witnesses_find(&walk->witnesses, address);
    if (!sample && !witnesses_is_drawn(&walk->witnesses, address, object->size))
        return;
    struct witness witness = {.object = address, .size = object->size, .node = node};
    paths_node(&walk->paths, node)->pinned = true;
    if (sample)
        *sample = witness;
    else
        need(walk, witnesses_add(&walk->witnesses, witness));
}

void walk_meet_again(struct walk *walk, struct witness *witness, uint32_t node)
{
    size_t at = 0;
    while (at < WITNESS_FURTHER_MAX && witness->further[at] && witness->further[at] != node)
        at++;
    if (at == WITNESS_FURTHER_MAX || paths_is_under(&walk->paths, node, witness->holder))
        return;
    witness->further[at] = node;
    paths_node(&walk->paths, node)->pinned = true;
}

/* Reads a marked object. `step` is from paths_step, and the entry's hold ends here. */
static inline void enter(struct walk *walk, struct frontier_entry entry, uint32_t step, enum mark old)
{
    const struct heap *heap = walk->job->heap;
    const struct heap_object *object = &walk->object;
    uint32_t node = step & ~PATHS_FOLDED, holder = entry.from;
    struct heap_place place = {entry.target, 0, entry.label, paths_node(&walk->paths, node)->root};
    if (!heap->read(heap->context, &place, &walk->object)) {
        walk->unread += walk->counting;
        instances_let_go(&walk->instances, holder);
        return;
    }
    walk->entered[old] += object->size;
    struct witness *witness = walk->counting ? NULL : witnesses_find(&walk->witnesses, entry.target);
    if (walk->counting)
        count(walk, entry.target, node);
    else if (witness)
        walk_meet_again(walk, witness, node);

    uint64_t weight = object->size + object->direct_size;
    if (step & PATHS_FOLDED)
        instance(walk, holder)->weight += weight;
    else if (object->edge_count == 0 && !object->next)
        instances_finish(&walk->instances, holder, node, entry.target, weight);
    else
        holder = instances_add(&walk->instances, holder, node, entry.target, weight);
    if (object->next)
        leave_rest(walk, entry.target, holder);
    push_edges(walk, holder);
    instances_let_go(&walk->instances, holder);
}

/* The instance at that node that `id` lies under, or 0. */
static uint32_t list_of(const struct walk *walk, uint32_t id, uint32_t node)
{
    while (id && instance(walk, id)->node != node)
        id = instance(walk, id)->parent;
    return id;
}

/*
 * Whether a reference that folds back to that node may lead to the other entries of a collection: the links of a
 * LinkedHashMap do, and so do entries that have collections of each other. If it were followed at once, one entry would
 * get them all.
 */
static bool may_join_entries(const struct walk *walk, uint32_t label, uint32_t node)
{
    uint8_t flags = labels_get(walk->paths.labels, label).flags;
    if (flags & LABEL_LOOP)
        return !(flags & LABEL_OWN) && paths_label(&walk->paths, node).kind == WIRE_LINK_ELEMENT;
    return flags & LABEL_OWN;
}

/* Moves the hold of a reference that folds back to the list's instance. False if the list is long and must wait. */
static bool join_list(struct walk *walk, struct frontier_entry *entry, uint32_t node)
{
    uint32_t id = list_of(walk, entry->from, node);
    if (!id) { /* a reference that has waited for its tier has no instances above it */
        instances_let_go(&walk->instances, entry->from);
        entry->from = instances_add(&walk->instances, 0, node, 0, 0);
        return true;
    }
    struct instance *list = instance(walk, id);
    if (list->members < SHORT_LIST)
        list->members++;
    else if (!list->admitted && (walk->lists.count < WAITING_MAX || may_join_entries(walk, entry->label, node)))
        return false;
    list->holds++;
    instances_let_go(&walk->instances, entry->from);
    entry->from = id;
    return true;
}

static void put_off_list(struct walk *walk, struct frontier_entry entry)
{
    if (walk->lists.count < WAITING_MAX) {
        need(walk, frontier_push(&walk->lists, entry));
        return;
    }
    uint32_t node = instance(walk, entry.from)->node;
    paths_node(&walk->paths, node)->pinned = true;
    instances_let_go(&walk->instances, entry.from);
    /* All links of a list lead to the same node, and entries with one label take less room. */
    struct frontier_entry last = walk->overflow.pushed;
    uint8_t both = labels_get(walk->paths.labels, last.label).flags & labels_get(walk->paths.labels, entry.label).flags;
    uint32_t label = last.from == node && both & LABEL_LOOP ? last.label : entry.label;
    need(walk, backlog_push(&walk->overflow, (struct frontier_entry){entry.target, label, node}));
}

static void set_aside(struct walk *walk, struct frontier_entry entry, struct label label, struct cut *cut)
{
    uint32_t holder = entry.from;
    entry.from = label.flags & LABEL_ROOT ? 0 : instance(walk, holder)->node;
    paths_node(&walk->paths, entry.from)->pinned = true;
    instances_let_go(&walk->instances, holder);
    if (!cut || label.tier > walk->tier) {
        need(walk, backlog_push(&walk->later[label.tier], entry));
        return;
    }
    struct frontier_entry *starts = cut->starts.items;
    if (starts && starts[cut->starts.count - 1].target == entry.target)
        return; /* the same field of many objects often leads to one */
    starts = pool_add(&cut->starts, 1, sizeof entry);
    need(walk, starts);
    if (starts)
        *starts = entry;
}

static inline void follow(struct walk *walk, struct frontier_entry entry)
{
    struct marks_spot spot = {0};
    if (marks_cover(&walk->marks, entry.target))
        need(walk, (spot = marks_find(&walk->marks, entry.target)).word);
    else
        walk->unread += walk->counting;
    enum mark old = entry.label & CLAIMED || !spot.word ? MARK_NONE : marks_get(spot);
    struct cut *cut = walk->cuts ? cuts_find(walk->cuts, entry.target, entry.label) : NULL;
    if (!spot.word || (!walk->becomes[old] && !cut)) {
        instances_let_go(&walk->instances, entry.from);
        return;
    }
    entry.label &= ~CLAIMED;
    struct label label = labels_get(walk->paths.labels, entry.label);
    if (cut || label.tier > walk->tier) {
        set_aside(walk, entry, label, cut);
        return;
    }
    if (label.flags & LABEL_ROOT) {
        instances_let_go(&walk->instances, entry.from);
        entry.from = 0;
    }
    uint32_t step = paths_step(&walk->paths, instance(walk, entry.from)->node, entry.label);
    if (step & PATHS_FOLDED && !join_list(walk, &entry, step & ~PATHS_FOLDED)) {
        put_off_list(walk, entry);
        return;
    }
    marks_set(spot, walk->becomes[old]);
    enter(walk, entry, step, old);
}

void walk_do_chores(struct walk *walk)
{
    if (walk->paths.used >= walk->paths.limit)
        instances_thin_paths(&walk->instances);
    need(walk, !walk->paths.failed && !walk->paths.labels->failed);
    if (walk->outcome == CENSUS_DONE && !walk->job->go_on(walk->job->context))
        walk->outcome = CENSUS_STOPPED;
}

static void drain(struct walk *walk)
{
    struct frontier_entry ahead[WALK_AHEAD];
    for (size_t in = 0, out = 0; walk->outcome == CENSUS_DONE && !walk->paths.failed;) {
        while (in - out < WALK_AHEAD && walk->frontier.count > 0)
            marks_prefetch(&walk->marks, (ahead[in++ % WALK_AHEAD] = frontier_pop(&walk->frontier)).target);
        if (in == out)
            return;
        struct frontier_entry entry = ahead[out++ % WALK_AHEAD];
        if (entry.label == MORE)
            read_more(walk, entry);
        else
            follow(walk, entry);
        if (++walk->steps % WALK_CHORES_EVERY == 0)
            walk_do_chores(walk);
    }
    need(walk, !walk->paths.failed);
}

static void admit_list(struct walk *walk, struct frontier_entry entry)
{
    uint32_t node = paths_step(&walk->paths, instance(walk, entry.from)->node, entry.label) & ~PATHS_FOLDED;
    instance(walk, list_of(walk, entry.from, node))->admitted = true;
}

/* Takes an entry that is `from` a node. */
static void resume(struct walk *walk, struct frontier_entry entry)
{
    if (entry.from)
        entry.from = instances_add(&walk->instances, 0, entry.from, 0, 0);
    need(walk, frontier_push(&walk->frontier, entry));
    if (walk->frontier.count >= walk->frontier.limit / 2)
        drain(walk);
}

/* Arrays go first: a map's table is a better name for its entries than the list that also links them. */
static void drain_long_ones(struct walk *walk)
{
    for (drain(walk); walk->outcome == CENSUS_DONE; drain(walk)) {
        if (walk->spill.count > 0) {
            uint32_t holder = instances_add(&walk->instances, 0, walk->spill_node, 0, 0);
            instance(walk, holder)->admitted = true;
            for (size_t i = 0; i < HEAP_EDGES_MAX && walk->spill.count > 0; i++, instance(walk, holder)->holds++)
                need(walk, frontier_push(&walk->frontier,
                                         (struct frontier_entry){spill_take(&walk->spill), walk->spill_label, holder}));
            instances_let_go(&walk->instances, holder);
        } else if (walk->arrays.count + walk->lists.count > 0) {
            struct frontier_entry entry = frontier_pop(walk->arrays.count > 0 ? &walk->arrays : &walk->lists);
            if (entry.label != MORE)
                admit_list(walk, entry);
            need(walk, frontier_push(&walk->frontier, entry));
        } else if (!backlog_is_empty(&walk->overflow)) {
            resume(walk, backlog_pop(&walk->overflow));
        } else {
            return;
        }
    }
}

bool walk_run(struct walk *walk, enum label_tier last)
{
    walk->instances.counting = walk->counting;
    for (walk->tier = 0; walk->tier <= last; walk->tier++) {
        while (walk->outcome == CENSUS_DONE && !backlog_is_empty(&walk->later[walk->tier]))
            resume(walk, backlog_pop(&walk->later[walk->tier]));
        drain_long_ones(walk);
    }
    need(walk, !walk->paths.failed && !walk->paths.labels->failed);
    return walk->outcome == CENSUS_DONE;
}

bool walk_behind(struct walk *walk, const struct cut *cut, enum label_tier last)
{
    walk->tier = last;
    for (size_t i = 0; walk->outcome == CENSUS_DONE && i < cut->starts.count; i++)
        resume(walk, ((const struct frontier_entry *)cut->starts.items)[i]);
    drain_long_ones(walk);
    return walk->outcome == CENSUS_DONE;
}
