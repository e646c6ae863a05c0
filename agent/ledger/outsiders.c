#include "agent/ledger/outsiders.h"

#include "agent/base/chance.h"
#include "wire/encode.h"

#include <math.h>
#include <stdlib.h>

enum {
    CAPACITY = OUTSIDERS_CAP / 2 * 3
};

bool outsiders_open(struct outsiders *outsiders, struct dictionary *dictionary, struct wire_buffer *outbox)
{
    *outsiders = (struct outsiders){.dictionary = dictionary,
                                    .outbox = outbox,
                                    .items = calloc(CAPACITY, sizeof *outsiders->items),
                                    .batch = calloc(WIRE_BATCH_MAX, sizeof *outsiders->batch)};
    return outsiders->items && outsiders->batch;
}

void outsiders_close(struct outsiders *outsiders)
{
    free(outsiders->items);
    free(outsiders->batch);
}

static void encode(const struct outsiders *outsiders, const struct outsider *sample, struct wire_buffer *out)
{
    struct wire_outside sent = {.number = sample->number,
                                .time_ms = sample->time_ms,
                                .kind = sample->kind,
                                .stack = dictionary_id(outsiders->dictionary, sample->stack),
                                .name = dictionary_id(outsiders->dictionary, sample->name),
                                .size = sample->size,
                                .weight = sample->weight};
    wire_encode(out, NULL, &(struct wire_record){WIRE_OUTSIDE, .outside = sent});
}

bool outsiders_add(struct outsiders *outsiders, struct outsider sample, uint64_t stack, uint64_t name)
{
    if (outsiders->count == CAPACITY)
        return false;
    sample.number = ++outsiders->last_number;
    sample.stack = dictionary_hold(outsiders->dictionary, stack);
    sample.name = dictionary_hold(outsiders->dictionary, name);
    outsiders->items[outsiders->count++] = sample;
    encode(outsiders, &sample, outsiders->outbox);
    return true;
}

/* In the commonest kind, one that stands for less than twice the usual stays with its share of that, and weighs more.
 */
static void evict(struct outsider *items, size_t count, uint64_t random)
{
    double members[WIRE_KINDS] = {0}, logs[WIRE_KINDS] = {0};
    enum wire_kind commonest = 0;
    for (const struct outsider *at = items; at < items + count; at++) {
        if (at->next_weight == 0)
            continue;
        logs[at->kind] += log1p((double)at->size * at->weight);
        commonest = ++members[at->kind] > members[commonest] ? at->kind : commonest;
    }
    double threshold = 2 * exp(logs[commonest] / members[commonest]);
    for (struct outsider *at = items; at < items + count; at++) {
        double chance = (double)at->size * at->weight / threshold;
        if (at->next_weight > 0 && at->kind == commonest && chance < 1)
            at->next_weight = chance_draw(&random) < chance ? (float)(at->weight / chance) : -1;
    }
}

void outsiders_judge(struct outsiders *outsiders, size_t count, const struct outsiders_judge *judge, uint64_t random)
{
    struct outsider *items = outsiders->items;
    size_t left = 0;
    for (struct outsider *at = items; at < items + count; at++) {
        at->next_weight = judge->has_ended(judge->context, at) ? 0 : at->weight;
        left += at->next_weight > 0;
    }
    if (left > (size_t)OUTSIDERS_CAP / 8 * 7 && count > OUTSIDERS_CAP)
        evict(items, count, random);
    for (const struct outsider *at = items; at < items + count; at++) {
        if (at->next_weight <= 0)
            judge->let_go(judge->context, at);
    }
}

static void report_deaths(const struct outsiders *outsiders, struct wire_deaths *deaths)
{
    if (deaths->count > 0)
        wire_encode(outsiders->outbox, NULL, &(struct wire_record){WIRE_OUTSIDE_DEATHS, .deaths = *deaths});
    deaths->count = 0;
}

bool outsiders_remove(struct outsiders *outsiders, size_t count, uint64_t now_ms)
{
    struct wire_deaths deaths = {.time_ms = now_ms, .numbers = outsiders->batch};
    bool reweighed = false;
    size_t kept = 0;
    for (size_t i = 0; i < outsiders->count; i++) {
        struct outsider sample = outsiders->items[i];
        float weight = i < count ? sample.next_weight : sample.weight;
        reweighed |= weight != 0 && weight != sample.weight;
        sample.weight = weight;
        if (weight > 0) {
            outsiders->items[kept++] = sample;
            continue;
        }
        dictionary_release(outsiders->dictionary, sample.stack);
        dictionary_release(outsiders->dictionary, sample.name);
        if (weight == 0)
            outsiders->batch[deaths.count++] = sample.number;
        if (deaths.count == WIRE_BATCH_MAX)
            report_deaths(outsiders, &deaths);
    }
    report_deaths(outsiders, &deaths);
    outsiders->count = kept;
    return reweighed;
}

void outsiders_replay(const struct outsiders *outsiders, size_t count, struct wire_buffer *out)
{
    for (size_t i = 0; i < count; i++)
        encode(outsiders, &outsiders->items[i], out);
}
