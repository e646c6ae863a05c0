#include "agent/holders/answer.h"

#include "agent/ledger/ledger.h"
#include "wire/encode.h"

#include <stdlib.h>
#include <string.h>

/* Stand for the samples that are in no chain. */
enum {
    UNREACHABLE = -1,
    NOT_FOUND = -2,
};

struct text {
    struct wire_link links[WIRE_LINKS_MAX];
    size_t length;
    char loops[CHAINS_DEPTH_MAX][NAMES_SIZE];
    uint64_t numbers[WIRE_ASKED_MAX];
    bool sent[UINT16_MAX];
};

static struct wire_link field_of(const struct steps *steps, uint16_t step)
{
    struct wire_link link = steps_link(steps, step);
    if (link.kind == WIRE_LINK_THREAD_LOCAL)
        return (struct wire_link){WIRE_LINK_FIELD, wire_text_of(STEPS_ENTRY_VALUE)};
    return link;
}

static int by_text(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void add_loop(struct text *text, const struct chain *chain, const struct steps *steps)
{
    const char *names[CHAINS_LOOPS];
    size_t count = 0;
    for (; count < CHAINS_LOOPS && chain->loops[count]; count++) {
        struct wire_link link = field_of(steps, chain->loops[count]);
        names[count] = link.kind == WIRE_LINK_ELEMENT ? "[]" : link.text.bytes;
    }
    qsort(names, count, sizeof *names, by_text);
    char *fields = text->loops[chain->depth - 1];
    *fields = '\0';
    for (size_t i = 0; i < count; i++)
        names_append(fields, i > 0 ? "|" : "", names[i]);
    if (*fields)
        text->links[text->length++] = (struct wire_link){WIRE_LINK_LOOP, wire_text_of(fields)};
}

static void spell(struct text *text, const struct chains *chains, uint16_t id, const struct steps *steps)
{
    const struct chain *path[CHAINS_DEPTH_MAX];
    size_t depth = 0;
    struct wire_link local = {WIRE_LINK_UNKNOWN, {0}};
    for (; id; id = chains->items[id].parent) {
        path[depth++] = &chains->items[id];
        if (steps_link(steps, chains->items[id].step).kind == WIRE_LINK_THREAD_LOCAL)
            local = steps_link(steps, chains->items[id].step);
    }
    text->length = 0;
    if (local.kind == WIRE_LINK_THREAD_LOCAL && steps_link(steps, path[depth - 1]->step).kind == WIRE_LINK_THREAD)
        text->links[text->length++] = local;
    while (depth-- > 0) {
        struct wire_link link = field_of(steps, path[depth]->step);
        /* An instance refers to its class and the class to its loader, and that is one link. */
        bool twice = link.kind == WIRE_LINK_CLASS && text->length > 0 &&
                     text->links[text->length - 1].text.bytes == link.text.bytes;
        if (!twice)
            text->links[text->length++] = link;
        add_loop(text, path[depth], steps);
    }
}

static bool is_in(int chain, uint32_t node, const struct graph *graph, const struct chains *chains)
{
    if (!node || graph->nodes[node].flags & GRAPH_GONE)
        return chain == UNREACHABLE;
    const uint16_t *ids = chains->of_node[node];
    for (size_t i = 0; i < CHAINS_PER_NODE && ids[i]; i++) {
        if (ids[i] == chain)
            return true;
    }
    return chain == NOT_FOUND && !ids[0];
}

struct answer {
    const struct holders_request *request;
    const uint32_t *nodes;
    const struct graph *graph;
    const struct chains *chains;
    struct text *text;
};

/* Sends the text as the chain of all samples that are in `chain`. */
static bool send_text(const struct answer *answer, int chain)
{
    const struct holders_request *request = answer->request;
    struct text *text = answer->text;
    size_t count = 0;
    for (size_t i = 0; i < request->command->count; i++) {
        if (is_in(chain, answer->nodes[i], answer->graph, answer->chains))
            text->numbers[count++] = request->command->numbers[i];
    }
    struct wire_record record = {WIRE_CHAIN, .chain = {count, text->numbers, text->length, text->links}};
    return count == 0 || ledger_answer(request->ledger, request->connection, &record);
}

static bool send_lone_link(const struct answer *answer, int chain, enum wire_link_kind kind)
{
    answer->text->links[0] = (struct wire_link){kind, wire_text_of("")};
    answer->text->length = 1;
    return send_text(answer, chain);
}

bool answer_chains(const struct holders_request *request, const uint32_t *nodes, const struct graph *graph,
                   const struct chains *chains, const struct steps *steps)
{
    struct answer answer = {request, nodes, graph, chains, calloc(1, sizeof(struct text))};
    bool fits = answer.text && send_lone_link(&answer, UNREACHABLE, WIRE_LINK_UNREACHABLE) &&
                send_lone_link(&answer, NOT_FOUND, WIRE_LINK_UNKNOWN);
    for (size_t i = 0; fits && i < request->command->count * CHAINS_PER_NODE; i++) {
        uint16_t id = chains->of_node[nodes[i / CHAINS_PER_NODE]][i % CHAINS_PER_NODE];
        if (id == 0 || answer.text->sent[id])
            continue;
        answer.text->sent[id] = true;
        spell(answer.text, chains, id, steps);
        fits = send_text(&answer, id);
    }
    free(answer.text);
    return fits;
}
