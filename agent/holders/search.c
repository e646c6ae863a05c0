#include "agent/holders/search.h"

#include "agent/base/clock.h"

enum {
    ROUNDS_MAX = 32,
    PAUSES_MAX = 64,
    TIME_MAX_MS = 60000, /* no pass starts after that */
    ABORTS_MAX = 4,
    RARE_OBJECTS = 15000, /* in all classes that are tagged for being rare */
    /* Rounds after each sample has a chain, for a second holder, and for a better one than a variable. */
    EXTRA_ROUNDS = 1,
    EXTRA_ROUNDS_IF_WEAK = 3,
    ENTRANCES_TRIED = 2,
};

static void count_pause(struct search *search, uint64_t start_ns)
{
    struct wire_walk *result = &search->result;
    search->last_pause_us = (clock_ns(CLOCK_MONOTONIC) - start_ns) / 1000;
    result->pauses++;
    result->total_pause_us += search->last_pause_us;
    if (search->last_pause_us > result->longest_pause_us)
        result->longest_pause_us = search->last_pause_us;
}

static bool may_go_on(const struct search *search)
{
    return !search->failed && !*search->request->cancelled && search->aborts < ABORTS_MAX &&
           search->result.pauses < PAUSES_MAX && search->walk.round < ROUNDS_MAX &&
           clock_ms() < search->start_ms + TIME_MAX_MS;
}

/* The program runs for as long as it stood still. */
static bool run_pass(struct search *search)
{
    const struct holders_request *request = search->request;
    request->rest(request->context, search->last_pause_us / 1000);
    if (!may_go_on(search))
        return false;
    uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
    search->walk.deadline_ns = start_ns + search->allowance_ns;
    enum walk_result result = walk_pass(&search->walk);
    count_pause(search, start_ns);
    search->failed |= result == WALK_FAILED;
    search->aborts += result == WALK_ABORTED;
    return result == WALK_FINISHED;
}

/* Returns whether it saw all that it was meant to. */
static bool run_round(struct search *search, bool focused)
{
    struct walk *walk = &search->walk;
    walk->round++;
    walk->focused = focused;
    walk->slices = 1;
    for (walk->slice = 0; walk->slice < walk->slices; walk->slice++) {
        if (!run_pass(search))
            return false;
    }
    return true;
}

/* Returns whether a focused round missed an open node. */
static bool close_nodes(struct search *search, bool finished)
{
    bool missed = false;
    for (struct graph_node *node = search->graph.nodes + 1; node < search->graph.nodes + search->graph.node_count;
         node++) {
        if (!graph_is_open(node))
            continue;
        if (node->seen_round == search->walk.round)
            node->flags |= GRAPH_SEARCHED;
        else if (finished && search->walk.focused)
            missed |= !node->held;
        else if (finished)
            node->flags |= GRAPH_SEARCHED | (node->edges ? 0 : GRAPH_GONE);
    }
    return missed;
}

static const struct graph_edge *edge_from(const struct graph *graph, uint32_t to, uint32_t class_id, bool inside)
{
    for (uint32_t id = graph->nodes[to].edges; id; id = graph->edges[id].next) {
        const struct graph_edge *edge = &graph->edges[id];
        bool is_field = edge->kind == JVMTI_HEAP_REFERENCE_FIELD || edge->kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD;
        if (is_field && (graph->nodes[edge->from].class_id == class_id) == inside)
            return edge;
    }
    return NULL;
}

static bool is_stuck(const struct search *search, const struct graph_node *node)
{
    return node->flags & GRAPH_WANTED && !(node->flags & (GRAPH_MILESTONE | GRAPH_ENTRANCE)) && !node->held &&
           node->other && node->class_id == search->walk.linked_class;
}

/*
 * A linked structure that is too long to tag. The last round has guessed by which entrance its objects were reached.
 * One more round keeps out of the structure there: what it then misses lies behind that entrance.
 */
static void skip_to_entrance(struct search *search)
{
    struct graph *graph = &search->graph;
    struct walk *walk = &search->walk;
    uint32_t entrance = 0;
    for (uint32_t id = 1; !entrance && id < graph->node_count; id++)
        entrance = is_stuck(search, &graph->nodes[id]) ? graph->nodes[id].other : 0;
    const struct graph_edge *gate = entrance ? edge_from(graph, entrance, walk->linked_class, false) : NULL;
    walk->barred = gate ? gate->from : 0;
    bool finished = gate && run_round(search, walk->focused);
    walk->barred = 0;
    for (uint32_t id = 1; id < graph->node_count; id++) {
        struct graph_node *node = &graph->nodes[id];
        if (!is_stuck(search, node) || node->other != entrance)
            continue;
        const struct graph_edge *link = edge_from(graph, id, walk->linked_class, true);
        node->other = 0;
        if (finished && link && node->seen_round != walk->round) {
            /* Its neighbours would only lead the same way. */
            struct graph_edge shortcut = {.from = entrance, .kind = link->kind, .index = link->index};
            node->edges = node->edge_count = 0;
            graph_add_edge(graph, id, shortcut);
        }
    }
}

/* A class that can be unloaded is held by its loader. */
static void link_loaders(struct search *search)
{
    struct catalog *catalog = &search->catalog;
    for (uint32_t id = 1; id < catalog->class_end; id++) {
        if (!(search->graph.nodes[id].flags & GRAPH_WANTED) || !catalog->classes[id].loader)
            continue;
        if (!search->loaders_known) {
            uint64_t start_ns = clock_ns(CLOCK_MONOTONIC), rest_us = search->last_pause_us;
            catalog_find_running_loaders(catalog);
            count_pause(search, start_ns);
            search->last_pause_us += rest_us;
            search->loaders_known = true;
        }
        if (search->graph.nodes[id].flags & GRAPH_WANTED)
            graph_add_edge(&search->graph, id,
                           (struct graph_edge){.from = catalog->classes[id].loader, .kind = WALK_DEFINED});
    }
}

static void want_samples(struct search *search)
{
    for (size_t i = 0; i < search->request->command->count; i++) {
        uint32_t id = search->samples[i];
        if (id)
            search->graph.nodes[id].flags |= GRAPH_WANTED;
        /* The walk notes no reference to a class that stays. */
        if (search->graph.nodes[id].flags & GRAPH_PERMANENT)
            graph_add_edge(&search->graph, id, (struct graph_edge){.kind = JVMTI_HEAP_REFERENCE_SYSTEM_CLASS});
    }
}

static void find_chains(struct search *search)
{
    JNIEnv *jni = search->request->jni;
    if (*search->request->cancelled || !catalog_hold_classes(&search->catalog)) {
        search->failed = true;
        return;
    }
    chains_free(&search->chains);
    for (uint32_t id = 1; id < search->graph.node_count; id++)
        search->graph.nodes[id].flags &= (uint8_t)~GRAPH_WANTED;
    want_samples(search);
    search->failed |= !graph_spread_wanted(&search->graph);
    link_loaders(search);
    want_samples(search); /* again, for a class that has just become permanent */
    search->failed |= !graph_spread_wanted(&search->graph);
    steps_name_edges(search->steps, &search->walk);
    (*jni)->PopLocalFrame(jni, NULL);
    search->failed |= !chains_find(&search->chains, &search->graph);
}

/* Strings and boxes can refer only to samples, whose referrers are known by now, and to classes that stay anyway. */
static void find_dead_ends(struct catalog *catalog)
{
    for (uint32_t id = 1; id < catalog->class_end; id++) {
        struct catalog_class *class = &catalog->classes[id];
        class->dead_end = class->instances > 0 && !class->leads_on && !class->loader;
    }
}

/* The upper part of most chains is made of objects of which there are few, so one round finds all of it. */
static void tag_rare_classes(struct catalog *catalog)
{
    uint64_t objects = 0;
    for (uint64_t most = 1; most < RARE_OBJECTS; most *= 4) {
        for (uint32_t id = 1; id < catalog->class_end; id++) {
            struct catalog_class *class = &catalog->classes[id];
            if (!class->eager && class->instances <= most && objects + class->instances <= RARE_OBJECTS) {
                class->eager = true;
                objects += class->instances;
            }
        }
    }
}

/* Plans for the classes at which chains end so far, if they link to themselves. Returns whether any chain does end. */
static bool plan_round(struct search *search)
{
    const struct graph *graph = &search->graph;
    struct walk *walk = &search->walk;
    uint64_t room = graph->node_count < walk->eager_max ? walk->eager_max - graph->node_count : 0;
    bool any = false;
    walk->linked_class = 0;
    for (const struct graph_node *node = graph->nodes + 1; node < graph->nodes + graph->node_count; node++) {
        if (!graph_is_open(node) || node->held)
            continue;
        any = true;
        struct catalog_class *class = &search->catalog.classes[node->class_id];
        if (class->eager || class->self_links == 0)
            continue;
        if (class->instances <= room) {
            class->eager = true;
            room -= class->instances;
        } else if (class->self_links > class->instances / 10 * 9) {
            walk->linked_class = node->class_id;
        }
    }
    return any;
}

enum progress {
    PROGRESS_LACKING, /* some sample has no chain from a root */
    PROGRESS_WEAK,    /* some has only one through a variable or a soft reference */
    PROGRESS_HELD,
};

/* Of the samples that a pass has come to, or of all. */
static enum progress progress_of(const struct search *search, bool all)
{
    enum progress progress = PROGRESS_HELD;
    for (size_t i = 0; i < search->request->command->count; i++) {
        const struct graph_node *node = &search->graph.nodes[search->samples[i]];
        if (!search->samples[i] || node->held || node->flags & GRAPH_GONE || (!all && !node->seen_round))
            continue;
        const struct chain *chain = &search->chains.items[search->chains.of_node[search->samples[i]][0]];
        while (chain->parent)
            chain = &search->chains.items[chain->parent];
        if (chain->step == CHAINS_UNKNOWN_STEP)
            return PROGRESS_LACKING;
        progress = PROGRESS_WEAK;
    }
    return progress;
}

bool search_run(struct search *search)
{
    search->start_ms = clock_ms();
    want_samples(search);
    enum progress progress = PROGRESS_LACKING;
    bool focused = false;
    for (int extra = 0;; extra += progress != PROGRESS_LACKING) {
        uint32_t edges = search->graph.edge_count;
        bool finished = run_round(search, focused);
        bool missed = close_nodes(search, finished);
        for (int i = 0; search->walk.linked_class && i < ENTRANCES_TRIED; i++) {
            find_chains(search);
            skip_to_entrance(search);
        }
        find_chains(search);
        if (search->failed)
            return false;
        if (search->walk.round == 1) {
            find_dead_ends(&search->catalog);
            tag_rare_classes(&search->catalog);
        }
        /* What the first round had no time for, later ones would not reach either. And then a pause is too dear for a
         * second holder. */
        progress = progress_of(search, search->aborts == 0);
        focused = !missed || search->aborts > 0;
        int wanted = search->aborts > 0 ? 0 : progress == PROGRESS_HELD ? EXTRA_ROUNDS : EXTRA_ROUNDS_IF_WEAK;
        bool enough = progress != PROGRESS_LACKING && extra >= wanted;
        bool in_vain = search->graph.edge_count == edges && (search->aborts > 0 || search->graph.overflowed);
        if (enough || in_vain || !plan_round(search) || !may_go_on(search))
            break;
    }
    if (progress_of(search, true) == PROGRESS_LACKING)
        search->result.end = search->aborts > 0         ? WIRE_WALK_PAUSE
                             : search->graph.overflowed ? WIRE_WALK_MEMORY
                                                        : WIRE_WALK_PASSES;
    return true;
}
