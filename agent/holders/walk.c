#include "agent/holders/walk.h"

#include "agent/base/clock.h"

enum {
    WIDE_LENGTH = 1 << 16,
    NOTABLE_LENGTH = 1024, /* an array this long is likely to be a collection's, so it is tagged at once */
    CLOCK_EVERY = 512,     /* references */
    FOLLOW = JVMTI_VISIT_OBJECTS,
    SKIP = 0,
};

/* What the JVM tells of one reference. Its tags may be changed. */
struct reference {
    jvmtiHeapReferenceKind kind;
    const jvmtiHeapReferenceInfo *info;
    uint32_t class_id, from_class;
    jlong *tag, *from_tag; /* the second is NULL for a root */
};

static uint32_t tag(struct walk *walk, jlong *place, uint32_t class_id)
{
    if (!*place)
        *place = graph_add_node(walk->graph, class_id);
    return (uint32_t)*place;
}

static bool has_room(const struct walk *walk)
{
    return walk->graph->node_count < walk->eager_max && walk->graph->edge_count < walk->graph->edge_max / 8 * 7;
}

static int32_t method_index(struct walk *walk, jmethodID method)
{
    int32_t index = 1;
    while (index <= walk->method_count && walk->methods[index] != method)
        index++;
    if (!method || index == WALK_METHODS_MAX)
        return 0;
    walk->methods[index] = method;
    walk->method_count += index > walk->method_count;
    return index;
}

static bool is_local(jvmtiHeapReferenceKind kind)
{
    return kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL || kind == JVMTI_HEAP_REFERENCE_JNI_LOCAL;
}

static bool is_field(jvmtiHeapReferenceKind kind)
{
    return kind == JVMTI_HEAP_REFERENCE_FIELD || kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD;
}

static uint32_t thread_of(const struct reference *reference)
{
    bool native = reference->kind == JVMTI_HEAP_REFERENCE_JNI_LOCAL;
    return (uint32_t)(native ? reference->info->jni_local.thread_tag : reference->info->stack_local.thread_tag);
}

static struct graph_edge edge_of(struct walk *walk, const struct reference *reference)
{
    struct graph_edge edge = {.kind = (uint8_t)reference->kind};
    if (is_local(reference->kind)) {
        bool native = reference->kind == JVMTI_HEAP_REFERENCE_JNI_LOCAL;
        edge.from = thread_of(reference);
        edge.index =
            method_index(walk, native ? reference->info->jni_local.method : reference->info->stack_local.method);
    } else if (reference->from_tag) {
        edge.from = (uint32_t)*reference->from_tag;
        edge.index = is_field(reference->kind) ? reference->info->field.index : 0;
    }
    return edge;
}

static void add_edge(struct walk *walk, const struct reference *reference, struct graph_edge edge)
{
    if (reference->from_tag && !edge.from)
        edge.from = tag(walk, reference->from_tag, reference->from_class);
    if (edge.from || !reference->from_tag)
        graph_add_edge(walk->graph, (uint32_t)*reference->tag, edge);
}

static void mark_near(struct walk *walk, uint32_t block)
{
    walk->near[block / 8] |= (uint8_t)(1 << block % 8);
}

/*
 * The first reference of a round comes from an object that was reached some other way, so it always leads on. For a
 * node that is not open, only an `eager` one has its referrer tagged: else the tags would run down a linked list.
 */
static void note(struct walk *walk, const struct reference *reference, bool eager)
{
    uint32_t id = (uint32_t)*reference->tag;
    struct graph_node *node = &walk->graph->nodes[id];
    bool first = node->seen_round != walk->round, open = graph_is_open(node);
    node->seen_round = walk->round;
    node->class_id = reference->class_id;
    if (walk->barred || node->flags & (GRAPH_THREAD | GRAPH_PERMANENT))
        return;
    if (reference->kind == JVMTI_HEAP_REFERENCE_THREAD)
        *node = (struct graph_node){
            .class_id = node->class_id, .flags = node->flags | GRAPH_THREAD, .seen_round = walk->round};
    if (open) {
        walk->found_since_milestone = true;
        mark_near(walk, walk->visited_block);
        if (first && reference->class_id == walk->linked_class && !(node->flags & GRAPH_MILESTONE))
            node->other = walk->entrance;
    }
    bool known = !reference->from_tag || *reference->from_tag;
    bool spare = has_room(walk) && id >= walk->catalog->class_end && (known || (eager && !node->edges));
    if (!open && !spare && reference->kind != JVMTI_HEAP_REFERENCE_THREAD)
        return;
    struct graph_edge edge = edge_of(walk, reference);
    if ((first && open) || reference->kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD ||
        graph_admits(walk->graph, id, edge,
                     reference->from_tag ? reference->from_class : walk->graph->nodes[edge.from].class_id))
        add_edge(walk, reference, edge);
}

/* Every visit of an object starts with the reference to its class. */
static jint begin_visit(struct walk *walk, const struct reference *reference)
{
    struct catalog_class *class = &walk->catalog->classes[reference->from_class];
    class->instances += walk->round == 1;
    const struct graph_node *visited = &walk->graph->nodes[*reference->from_tag];
    if (visited->flags & GRAPH_ENTRANCE)
        walk->entrance = (uint32_t)*reference->from_tag;
    if (visited->flags & GRAPH_MILESTONE) {
        walk->visited_block = visited->other / WALK_BLOCK;
        if (walk->found_since_milestone)
            mark_near(walk, walk->visited_block);
        walk->found_since_milestone = false;
    }
    if (graph_is_open(&walk->graph->nodes[*reference->tag]))
        note(walk, reference, false);
    if (visited->flags == GRAPH_MILESTONE && visited->edge_count <= 1 && !class->eager)
        *reference->from_tag = 0; /* it has done its job, and every tag slows the walk */
    bool followed = reference->from_class && class->followed_pass == walk->pass;
    class->followed_pass = walk->pass;
    return followed ? SKIP : FOLLOW;
}

/* Whether this pass follows an element of a wide array. */
static bool takes_element(struct walk *walk, const struct reference *reference)
{
    uint32_t index = (uint32_t)reference->info->array.index, block = index / WALK_BLOCK;
    if (walk->focused)
        return walk->near[block / 8] >> block % 8 & 1;
    uint32_t slice = index / walk->slice_length;
    if (slice >= walk->slices)
        walk->slices = slice + 1;
    /* An array that lies in a later slice of another is met only in that pass. */
    struct graph_node *array = &walk->graph->nodes[*reference->from_tag];
    array->in_first_pass |= walk->slice == 0;
    if (slice != walk->slice && (slice > 0 || array->in_first_pass))
        return false;
    bool starts_block = block != walk->marked_block || *reference->from_tag != walk->marked_array;
    if (starts_block && (*reference->tag || has_room(walk)) && tag(walk, reference->tag, reference->class_id)) {
        walk->marked_array = (uint32_t)*reference->from_tag;
        walk->marked_block = block;
        walk->graph->nodes[*reference->tag].flags |= GRAPH_MILESTONE;
        walk->graph->nodes[*reference->tag].other = index;
    }
    return true;
}

/* Whether the collector treats the field as weak. The key of a thread-local entry is noted, for its name. */
static bool is_weak(struct walk *walk, const struct reference *reference)
{
    const struct catalog_class *from = &walk->catalog->classes[reference->from_class];
    if (from->sort != CATALOG_WEAK && from->sort != CATALOG_SOFT)
        return false;
    bool referent = reference->info->field.index == from->referent;
    if (referent && *reference->from_tag && walk->catalog->classes[reference->class_id].sort == CATALOG_THREAD_LOCAL)
        walk->graph->nodes[*reference->from_tag].other = (uint32_t)*reference->tag;
    return catalog_is_weak(from, reference->info->field.index);
}

/* For a field that leads into the linked class from outside. Returns whether the pass follows it. */
static bool enter(struct walk *walk, const struct reference *reference)
{
    if (walk->barred)
        return *reference->from_tag != walk->barred;
    if (has_room(walk) && tag(walk, reference->tag, reference->class_id)) {
        walk->graph->nodes[*reference->tag].flags |= GRAPH_ENTRANCE;
        add_edge(walk, reference, edge_of(walk, reference));
    }
    return true;
}

static jint follow(struct walk *walk, const struct reference *reference, jint length)
{
    struct catalog_class *class = &walk->catalog->classes[reference->class_id];
    bool follows = class->sort != CATALOG_LEAF && !class->dead_end;
    if (follows)
        walk->catalog->classes[reference->from_class].leads_on = true;
    if (reference->kind == JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT) {
        follows = follows &&
                  (!(walk->graph->nodes[*reference->from_tag].flags & GRAPH_WIDE) || takes_element(walk, reference));
    } else if (is_field(reference->kind)) {
        bool self_link = reference->class_id == reference->from_class;
        class->self_links += self_link && walk->round == 1;
        if ((reference->kind == JVMTI_HEAP_REFERENCE_FIELD && is_weak(walk, reference)) ||
            (walk->linked_class && reference->class_id == walk->linked_class && !self_link && !enter(walk, reference)))
            return SKIP;
    } else if (is_local(reference->kind) && thread_of(reference) == walk->catalog->own_thread) {
        return SKIP;
    }
    bool eager = class->eager || class->sort == CATALOG_THREAD_LOCAL || length >= NOTABLE_LENGTH ||
                 walk->graph->node_count < walk->eager_min;
    if (follows && ((eager && has_room(walk)) || length >= WIDE_LENGTH) &&
        tag(walk, reference->tag, reference->class_id) && length >= WIDE_LENGTH)
        walk->graph->nodes[*reference->tag].flags |= GRAPH_WIDE;
    if (*reference->tag)
        note(walk, reference, eager);
    return follows ? FOLLOW : SKIP;
}

static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag,
                                 jlong referrer_class_tag, jlong size, jlong *tag_ptr, jlong *referrer_tag_ptr,
                                 jint length, void *context)
{
    struct walk *walk = context;
    if (++walk->references % CLOCK_EVERY == 0 && (clock_ns(CLOCK_MONOTONIC) > walk->deadline_ns || *walk->cancelled)) {
        walk->aborted = true;
        return JVMTI_VISIT_ABORT;
    }
    /* A class that was loaded after the catalog may have been tagged as an object. */
    uint32_t end = walk->catalog->class_end;
    struct reference reference = {kind,
                                  info,
                                  class_tag < end ? (uint32_t)class_tag : 0,
                                  referrer_class_tag < end ? (uint32_t)referrer_class_tag : 0,
                                  tag_ptr,
                                  referrer_tag_ptr};
    return kind == JVMTI_HEAP_REFERENCE_CLASS ? begin_visit(walk, &reference) : follow(walk, &reference, length);
}

enum walk_result walk_pass(struct walk *walk)
{
    jvmtiEnv *jvmti = walk->catalog->jvmti;
    walk->pass++;
    walk->entrance = walk->marked_array = walk->visited_block = 0;
    walk->found_since_milestone = walk->aborted = false;
    jvmtiHeapCallbacks callbacks = {.heap_reference_callback = on_reference};
    if ((*jvmti)->FollowReferences(jvmti, 0, NULL, NULL, &callbacks, walk))
        return WALK_FAILED;
    return walk->aborted ? WALK_ABORTED : WALK_FINISHED;
}
