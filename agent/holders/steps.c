#include "agent/holders/steps.h"

#include "agent/base/jni_util.h"
#include "agent/holders/chains.h"
#include "wire/encode.h"
#include "wire/jdk_class.h"
#include "wire/pool_name.h"

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

enum {
    STEPS_MAX = 8192,
    MEANINGS_MAX = 65536,
    FRAMES_MAX = 1024,
};

struct step {
    UT_hash_handle hh;
    uint16_t id;
    char key[]; /* the kind as a byte, then the text */
};

/* What an edge stands for, whichever objects it joins. */
struct meaning {
    UT_hash_handle hh;
    struct subject {
        uint32_t kind, node; /* the node is a class or a thread */
        int32_t index;
    } subject;
    uint32_t owner; /* the class that declares a field */
    uint16_t step;
};

struct steps {
    struct step *by_text, *by_id[STEPS_MAX];
    struct meaning *meanings;
    uint16_t count;
};

static uint16_t step_for(struct steps *steps, enum wire_link_kind kind, const char *text)
{
    size_t size = 1 + strlen(text);
    struct step *step = calloc(1, sizeof *step + size + 1), *known = NULL;
    if (!step)
        return CHAINS_UNKNOWN_STEP;
    step->key[0] = (char)kind;
    memcpy(step->key + 1, text, size);
    HASH_FIND(hh, steps->by_text, step->key, size, known);
    if (known || steps->count == STEPS_MAX) {
        free(step);
        return known ? known->id : CHAINS_UNKNOWN_STEP;
    }
    step->id = steps->count;
    steps->by_id[steps->count++] = step;
    HASH_ADD(hh, steps->by_text, key, size, step);
    return step->id;
}

struct steps *steps_new(void)
{
    struct steps *steps = calloc(1, sizeof *steps);
    if (steps)
        step_for(steps, WIRE_LINK_UNKNOWN, "");
    if (steps && steps->count > 0)
        return steps;
    free(steps);
    return NULL;
}

void steps_free(struct steps *steps)
{
    if (!steps)
        return;
    struct meaning *meaning = steps->meanings;
    HASH_CLEAR(hh, steps->meanings);
    while (meaning) {
        struct meaning *next = meaning->hh.next;
        free(meaning);
        meaning = next;
    }
    HASH_CLEAR(hh, steps->by_text);
    for (size_t i = 0; i < steps->count; i++)
        free(steps->by_id[i]);
    free(steps);
}

struct wire_link steps_link(const struct steps *steps, uint16_t step)
{
    const char *key = steps->by_id[step]->key;
    return (struct wire_link){(uint64_t)key[0], wire_text_of(key + 1)};
}

static void name_thread(const struct catalog *catalog, jthread thread, char name[NAMES_SIZE])
{
    jvmtiThreadInfo info = {0};
    if (thread && !(*catalog->jvmti)->GetThreadInfo(catalog->jvmti, thread, &info) && info.name)
        pool_name_of(names_to_utf8(info.name), name);
    (*catalog->jvmti)->Deallocate(catalog->jvmti, (unsigned char *)info.name);
}

/* Only while the method is still on the thread's stack: after that its class may be unloaded. */
static void name_method(const struct catalog *catalog, jthread thread, jmethodID method, char name[NAMES_SIZE])
{
    jvmtiEnv *jvmti = catalog->jvmti;
    jvmtiFrameInfo frames[FRAMES_MAX];
    jint depth = 0;
    if (!thread || (*jvmti)->GetStackTrace(jvmti, thread, 0, FRAMES_MAX, frames, &depth))
        return;
    while (depth > 0 && frames[depth - 1].method != method)
        depth--;
    jclass class = NULL;
    char *text = NULL;
    if (depth == 0 || (*jvmti)->GetMethodDeclaringClass(jvmti, method, &class) ||
        (*jvmti)->GetMethodName(jvmti, method, &text, NULL, NULL))
        return;
    catalog_class_name(catalog, class, name);
    names_append(name, ".", names_to_utf8(text));
    (*jvmti)->Deallocate(jvmti, (unsigned char *)text);
}

static void explain(struct steps *steps, const struct walk *walk, struct meaning *meaning)
{
    struct catalog *catalog = walk->catalog;
    struct subject subject = meaning->subject;
    char name[NAMES_SIZE] = "";
    if (!jni_util_push_frame(catalog->jni))
        return;
    jobject object = catalog_object(catalog, subject.node);
    if (subject.kind == WIRE_LINK_STATIC || subject.kind == WIRE_LINK_FIELD || subject.kind == WIRE_LINK_SOFT)
        meaning->owner =
            catalog_field_name(catalog, subject.node < catalog->class_end ? subject.node : 0, subject.index, name);
    else if (subject.kind == WIRE_LINK_THREAD)
        name_thread(catalog, object, name);
    else if (subject.kind == WIRE_LINK_LOCAL)
        name_method(catalog, object, walk->methods[subject.index], name);
    else if (subject.node)
        catalog_class_name(catalog, subject.node < catalog->class_end ? object : NULL, name);
    (*catalog->jni)->PopLocalFrame(catalog->jni, NULL);
    meaning->step = step_for(steps, subject.kind, name);
}

static struct subject subject_of(const struct walk *walk, const struct graph_edge *edge, uint32_t to)
{
    uint32_t from_class = walk->graph->nodes[edge->from].class_id;
    const struct catalog_class *class = &walk->catalog->classes[from_class];
    switch (edge->kind) {
    case JVMTI_HEAP_REFERENCE_FIELD:
        return (struct subject){class->sort == CATALOG_SOFT && edge->index == class->referent ? WIRE_LINK_SOFT
                                                                                              : WIRE_LINK_FIELD,
                                from_class, edge->index};
    case JVMTI_HEAP_REFERENCE_STATIC_FIELD:
        return (struct subject){WIRE_LINK_STATIC, edge->from, edge->index};
    case JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT:
        return (struct subject){WIRE_LINK_ELEMENT, 0, 0};
    case JVMTI_HEAP_REFERENCE_THREAD:
        return (struct subject){WIRE_LINK_THREAD, to, 0};
    case JVMTI_HEAP_REFERENCE_STACK_LOCAL:
    case JVMTI_HEAP_REFERENCE_JNI_LOCAL:
        return (struct subject){WIRE_LINK_LOCAL, edge->from, edge->index};
    case JVMTI_HEAP_REFERENCE_JNI_GLOBAL:
        return (struct subject){WIRE_LINK_JNI_GLOBAL, 0, 0};
    case JVMTI_HEAP_REFERENCE_CLASS:
        return (struct subject){WIRE_LINK_CLASS, to, 0};
    case WALK_DEFINED:
        return (struct subject){WIRE_LINK_LOADER, from_class, 0};
    default:
        return (struct subject){graph_is_root(walk->graph, edge) ? WIRE_LINK_JVM : WIRE_LINK_CLASS, edge->from, 0};
    }
}

static struct meaning meaning_of(struct steps *steps, const struct walk *walk, const struct graph_edge *edge,
                                 uint32_t to)
{
    struct meaning meaning = {.subject = subject_of(walk, edge, to)}, *known = NULL;
    HASH_FIND(hh, steps->meanings, &meaning.subject, sizeof meaning.subject, known);
    if (known)
        return *known;
    known = HASH_COUNT(steps->meanings) < MEANINGS_MAX ? malloc(sizeof *known) : NULL;
    if (!known)
        return meaning;
    explain(steps, walk, &meaning);
    *known = meaning;
    HASH_ADD(hh, steps->meanings, subject, sizeof known->subject, known);
    if (!known->hh.tbl)
        free(known);
    return meaning;
}

/* The step from a thread-local entry to its value, by the static field that has the entry's key. */
static uint16_t thread_local_step(struct steps *steps, const struct walk *walk, const struct graph_node *entry)
{
    const struct graph *graph = walk->graph;
    uint32_t key = entry->flags & GRAPH_MILESTONE ? 0 : entry->other;
    uint32_t id = graph->nodes[key].edges;
    while (id && graph->edges[id].kind != JVMTI_HEAP_REFERENCE_STATIC_FIELD)
        id = graph->edges[id].next;
    uint16_t field = id ? meaning_of(steps, walk, &graph->edges[id], key).step : CHAINS_UNKNOWN_STEP;
    return step_for(steps, WIRE_LINK_THREAD_LOCAL, steps_link(steps, field).text.bytes);
}

static void name_edge(struct steps *steps, const struct walk *walk, struct graph_edge *edge, uint32_t to)
{
    const struct graph *graph = walk->graph;
    struct meaning meaning = meaning_of(steps, walk, edge, to);
    struct wire_link link = steps_link(steps, meaning.step);
    bool is_field = link.kind == WIRE_LINK_FIELD,
         is_entry = is_field && strcmp(link.text.bytes, STEPS_ENTRY_VALUE) == 0;
    edge->step = is_entry ? thread_local_step(steps, walk, &graph->nodes[edge->from]) : meaning.step;
    edge->tier = link.kind == WIRE_LINK_SOFT ? GRAPH_SOFT : link.kind == WIRE_LINK_LOCAL ? GRAPH_LOCAL : GRAPH_STRONG;
    edge->own = graph_is_root(graph, edge) || is_entry || link.kind == WIRE_LINK_STATIC ||
                (is_field && !wire_is_jdk_class(link.text.bytes));
    edge->loops = is_field && meaning.owner && catalog_extends(walk->catalog, graph->nodes[to].class_id, meaning.owner);
}

void steps_name_edges(struct steps *steps, const struct walk *walk)
{
    struct graph *graph = walk->graph;
    for (uint32_t to = 1; to < graph->node_count; to++) {
        for (uint32_t id = graph->nodes[to].flags & GRAPH_WANTED ? graph->nodes[to].edges : 0; id;
             id = graph->edges[id].next)
            name_edge(steps, walk, &graph->edges[id], to);
    }
}
