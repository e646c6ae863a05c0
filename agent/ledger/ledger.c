/* The ledger's lock, and what allocating threads add to it. */
#include "agent/base/chance.h"
#include "agent/ledger/ledger_private.h"
#include "wire/encode.h"

#include <stdlib.h>

enum {
    SEND_EARLY_BYTES = 64 * 1024,
    REPLIES_BYTES = 4 << 20,
};

struct ledger *ledger_new(struct ledger_setup setup)
{
    struct ledger *ledger = calloc(1, sizeof *ledger);
    if (!ledger)
        return NULL;
    ledger->setup = setup;
    pthread_mutex_init(&ledger->lock, NULL);
    ledger->next_number = 1;
    ledger->random = setup.seed;
    ledger->outbox = (struct wire_buffer){.limit = setup.outbox_bytes, .overflowed = true};
    ledger->replies.limit = REPLIES_BYTES;
    /* At their full size from the start, so they never move. Only the pages in use take memory. */
    size_t capacity = setup.track + tracked_headroom(setup.track);
    ledger->samples = calloc(capacity, sizeof *ledger->samples);
    ledger->changed = calloc(capacity, sizeof *ledger->changed);
    ledger->new_weights = calloc(capacity, sizeof *ledger->new_weights);
    ledger->released = calloc(capacity, sizeof *ledger->released);
    ledger->dictionary = dictionary_new(setup.dictionary_bytes, &ledger->outbox);
    if (ledger->samples && ledger->changed && ledger->new_weights && ledger->released && ledger->dictionary)
        return ledger;
    ledger_free(ledger);
    return NULL;
}

void ledger_free(struct ledger *ledger)
{
    dictionary_free(ledger->dictionary);
    wire_buffer_release(&ledger->outbox);
    wire_buffer_release(&ledger->replies);
    free(ledger->samples);
    free(ledger->changed);
    free(ledger->new_weights);
    free(ledger->released);
    free(ledger);
}

void ledger_lock(struct ledger *ledger)
{
    pthread_mutex_lock(&ledger->lock);
}

bool ledger_dictionary_is_over(const struct ledger *ledger, size_t eighths)
{
    return dictionary_bytes(ledger->dictionary) > ledger->setup.dictionary_bytes / 8 * eighths;
}

void ledger_unlock(struct ledger *ledger)
{
    bool send = !ledger->sender_woken && ledger->outbox.length >= SEND_EARLY_BYTES;
    bool sweep =
        !ledger->sweeper_woken && (ledger->count > ledger->setup.track || ledger_dictionary_is_over(ledger, 7));
    ledger->sender_woken |= send;
    ledger->sweeper_woken |= sweep;
    sweep |= ledger->arrived;
    ledger->arrived = false;
    pthread_mutex_unlock(&ledger->lock);
    if (send)
        wakeup_send(&ledger->setup.sender);
    if (sweep)
        wakeup_send(&ledger->setup.sweeper);
}

void ledger_queue(struct ledger *ledger, const struct wire_record *record)
{
    wire_encode(&ledger->outbox, &ledger->previous, record);
}

uint64_t ledger_next_number(const struct ledger *ledger)
{
    return atomic_load(&ledger->next_number);
}

uint64_t ledger_add_string(struct ledger *ledger, const char *text)
{
    ledger_lock(ledger);
    uint64_t id = dictionary_add_string(ledger->dictionary, text);
    ledger_unlock(ledger);
    return id;
}

uint64_t ledger_add_frame(struct ledger *ledger, struct dictionary_key key, const struct dictionary_frame *frame)
{
    ledger_lock(ledger);
    uint64_t id = dictionary_add_frame(ledger->dictionary, key, frame);
    ledger_unlock(ledger);
    return id;
}

uint64_t ledger_add_stack(struct ledger *ledger, struct dictionary_key key, const struct wire_stack *stack)
{
    ledger_lock(ledger);
    uint64_t id = dictionary_add_stack(ledger->dictionary, key, stack);
    ledger_unlock(ledger);
    return id;
}

void ledger_find_frames(struct ledger *ledger, const struct dictionary_key *keys, size_t count, uint64_t *ids)
{
    ledger_lock(ledger);
    for (size_t i = 0; i < count; i++)
        ids[i] = dictionary_find(ledger->dictionary, WIRE_FRAME, keys[i]);
    ledger_unlock(ledger);
}

static void track(struct ledger *ledger, const struct ledger_sample *sample, const struct wire_sample *sent)
{
    ledger->samples[ledger->count++] = (struct tracked){
        .object = sample->object,
        .number = sent->number,
        .size = sent->size,
        .time_ms = sent->time_ms,
        .stack = dictionary_hold(ledger->dictionary, sent->stack),
        .class_name = dictionary_hold(ledger->dictionary, sent->class_name),
        .thread = dictionary_hold(ledger->dictionary, sent->thread),
        .length = sent->length,
        .collections = (uint32_t)sent->collections,
        .weight = sent->weight,
        .live_weight = sent->live_weight,
        .site = sample->site,
        .lingers = sample->lingers,
    };
    if (sample->lingers)
        ledger->lingering.tracked += (double)sample->size;
    ledger->arrived = ledger->awaited;
    ledger->awaited = false;
    if (ledger->count > ledger->most_count)
        ledger->most_count = ledger->count;
}

/* Returns whether the sample is tracked. */
static bool enter(struct ledger *ledger, const struct ledger_sample *sample, uint64_t stack, uint64_t class_name)
{
    double admission = sample->object ? tracked_admission(ledger->count, ledger->setup.track) : 0;
    /* An id's low bits are its slot. */
    double ration = sample->lingers ? lingering_offer(&ledger->lingering, (uint32_t)stack, sample->size) : 1;
    double draw = chance_draw(&ledger->random);
    bool admitted = draw < admission * ration;
    struct wire_record record = {.type = WIRE_SAMPLE};
    record.sample = (struct wire_sample){
        .number = ledger->next_number++,
        .time_ms = sample->time_ms,
        .collections = ledger->examined.collections,
        .stack = stack,
        .class_name = class_name,
        .thread = dictionary_add_string(ledger->dictionary, sample->thread),
        .size = sample->size,
        .length = sample->length,
        .weight = sample->weight,
        .live_weight = admitted ? (float)(sample->weight / (admission * ration)) : 0,
        .rationed_weight = ration < 1 ? (float)(sample->weight / ration) : 0,
    };
    ledger_queue(ledger, &record);
    ledger->stackless += stack == 0;
    ledger->evicted += !admitted && draw < ration;
    if (admitted)
        track(ledger, sample, &record.sample);
    return admitted;
}

struct ledger_receipt ledger_record(struct ledger *ledger, const struct ledger_sample *sample, bool insist)
{
    struct ledger_receipt receipt = {0};
    ledger_lock(ledger);
    uint64_t stack = dictionary_find(ledger->dictionary, WIRE_STACK, sample->stack);
    uint64_t class_name = dictionary_has(ledger->dictionary, sample->class_name) ? sample->class_name : 0;
    if (ledger->open && (insist || (stack && class_name))) {
        receipt.tracked = enter(ledger, sample, stack, class_name);
        receipt.jdk_frames = dictionary_jdk_frames(ledger->dictionary, stack);
    } else if (ledger->open) {
        receipt.needs_stack = !stack;
        receipt.needs_class = !class_name;
    }
    ledger_unlock(ledger);
    return receipt;
}

void ledger_set_open(struct ledger *ledger, bool open)
{
    ledger_lock(ledger);
    ledger->open = open;
    ledger_unlock(ledger);
}
