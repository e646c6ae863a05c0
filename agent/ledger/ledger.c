#include "agent/ledger/ledger.h"

#include "agent/base/chance.h"
#include "agent/base/yielding_lock.h"
#include "agent/ledger/lingering.h"
#include "wire/encode.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SEND_EARLY_BYTES = 64 * 1024,
    REPLIES_BYTES = 4 << 20,
    OUT_OF_MEMORY_EVERY_MS = 100,
    YIELD_EVERY = 2048, /* samples, in a pass over all */
};

struct ledger {
    struct ledger_setup setup;
    struct yielding_lock lock;
    pthread_mutex_t
        removing; /* taken first, by the sweeper to remove or move, and by the sender to read for a replay */
    _Atomic uint64_t next_number;
    bool open;
    uint64_t random;
    struct dictionary *dictionary;
    struct wire_examined examined;
    struct wire_status status;
    uint64_t evicted, stackless;
    struct {
        uint64_t count, time_ms;
        uint32_t stack; /* a slot that it holds in the dictionary */
        char message[256];
    } out_of_memory;

    /* By rising number. Others only append, so the sweeper reads the first `count` without the lock. */
    struct tracked *samples;
    size_t count, most_count;
    struct lingering lingering;
    struct outsiders outsiders;
    bool sweeper_woken;
    bool awaited, arrived; /* see ledger_await_tracked */

    struct wire_buffer outbox; /* once it has overflowed, nothing is queued until the next replay */
    struct wire_delta previous;
    struct wire_buffer replies; /* and the records that answer a command */
    _Atomic uint64_t connection;
    atomic_bool connected;
    bool replay_due, status_due, sender_woken;

    /* The sweeper's alone: the samples that it is about to change, as indices, new live weights and objects. */
    uint32_t *changed;
    float *new_weights;
    void **released;
    uint64_t batch[WIRE_BATCH_MAX];
};

/* At their full size from the start, so they never move under the sweeper. Only the pages in use take memory. */
static bool make_tables(struct ledger *ledger, size_t track)
{
    size_t capacity = track + tracked_headroom(track);
    struct tracked *samples = calloc(capacity, sizeof *samples);
    uint32_t *changed = calloc(capacity, sizeof *changed);
    float *new_weights = calloc(capacity, sizeof *new_weights);
    void **released = calloc(capacity, sizeof *released);
    bool made = samples && changed && new_weights && released;
    for (size_t i = 0; made && i < ledger->count; i++)
        samples[i] = ledger->samples[i];
    free(made ? ledger->samples : samples);
    free(made ? ledger->changed : changed);
    free(made ? ledger->new_weights : new_weights);
    free(made ? ledger->released : released);
    if (!made)
        return false;
    ledger->samples = samples;
    ledger->changed = changed;
    ledger->new_weights = new_weights;
    ledger->released = released;
    ledger->setup.track = track;
    return true;
}

struct ledger *ledger_new(struct ledger_setup setup)
{
    struct ledger *ledger = calloc(1, sizeof *ledger);
    if (!ledger)
        return NULL;
    ledger->setup = setup;
    yielding_lock_init(&ledger->lock);
    pthread_mutex_init(&ledger->removing, NULL);
    ledger->next_number = 1;
    ledger->random = setup.seed;
    ledger->outbox = (struct wire_buffer){.limit = setup.outbox_bytes, .overflowed = true};
    ledger->replies.limit = REPLIES_BYTES;
    ledger->dictionary = dictionary_new(setup.dictionary_bytes, &ledger->outbox);
    if (ledger->dictionary && make_tables(ledger, setup.track) &&
        outsiders_open(&ledger->outsiders, ledger->dictionary, &ledger->outbox))
        return ledger;
    ledger_free(ledger);
    return NULL;
}

void ledger_free(struct ledger *ledger)
{
    outsiders_close(&ledger->outsiders);
    dictionary_free(ledger->dictionary);
    wire_buffer_release(&ledger->outbox);
    wire_buffer_release(&ledger->replies);
    free(ledger->samples);
    free(ledger->changed);
    free(ledger->new_weights);
    free(ledger->released);
    free(ledger);
}

static void lock(struct ledger *ledger)
{
    yielding_lock_take(&ledger->lock);
}

/* Needs the lock. */
static bool is_dictionary_over(const struct ledger *ledger, size_t eighths)
{
    return dictionary_bytes(ledger->dictionary) > ledger->setup.dictionary_bytes / 8 * eighths;
}

/* Also wakes the threads that have work now, once until they have done it. */
static void unlock(struct ledger *ledger)
{
    bool send = !ledger->sender_woken && ledger->outbox.length >= SEND_EARLY_BYTES;
    bool sweep = !ledger->sweeper_woken && (ledger->count > ledger->setup.track || is_dictionary_over(ledger, 7));
    ledger->sender_woken |= send;
    ledger->sweeper_woken |= sweep;
    sweep |= ledger->arrived;
    ledger->arrived = false;
    yielding_lock_leave(&ledger->lock);
    if (send)
        wakeup_send(&ledger->setup.sender);
    if (sweep)
        wakeup_send(&ledger->setup.sweeper);
}

static void lock_to_remove(struct ledger *ledger)
{
    pthread_mutex_lock(&ledger->removing);
    lock(ledger);
}

static void unlock_removed(struct ledger *ledger)
{
    unlock(ledger);
    pthread_mutex_unlock(&ledger->removing);
}

/* For the sweeper's long passes, which must bear that samples and definitions are added meanwhile. */
static void give_way(void *ledger)
{
    yielding_lock_yield(&((struct ledger *)ledger)->lock);
}

static void give_way_at(struct ledger *ledger, size_t step)
{
    if (step % YIELD_EVERY == YIELD_EVERY - 1)
        give_way(ledger);
}

/* Needs the lock. */
static void queue(struct ledger *ledger, const struct wire_record *record)
{
    wire_encode(&ledger->outbox, &ledger->previous, record);
}

uint64_t ledger_next_number(const struct ledger *ledger)
{
    return atomic_load(&ledger->next_number);
}

/* What allocating threads add. */

uint64_t ledger_add_string(struct ledger *ledger, const char *text)
{
    lock(ledger);
    uint64_t id = dictionary_add_string(ledger->dictionary, text);
    unlock(ledger);
    return id;
}

uint64_t ledger_add_frame(struct ledger *ledger, struct dictionary_key key, const struct dictionary_frame *frame)
{
    lock(ledger);
    uint64_t id = dictionary_add_frame(ledger->dictionary, key, frame);
    unlock(ledger);
    return id;
}

uint64_t ledger_add_stack(struct ledger *ledger, struct dictionary_key key, const struct wire_stack *stack)
{
    lock(ledger);
    uint64_t id = dictionary_add_stack(ledger->dictionary, key, stack);
    unlock(ledger);
    return id;
}

void ledger_find_frames(struct ledger *ledger, const struct dictionary_key *keys, size_t count, uint64_t *ids)
{
    lock(ledger);
    for (size_t i = 0; i < count; i++)
        ids[i] = dictionary_find(ledger->dictionary, WIRE_FRAME, keys[i]);
    unlock(ledger);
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
    queue(ledger, &record);
    ledger->stackless += stack == 0;
    ledger->evicted += !admitted && draw < ration;
    if (admitted)
        track(ledger, sample, &record.sample);
    return admitted;
}

struct ledger_receipt ledger_record(struct ledger *ledger, const struct ledger_sample *sample, bool insist)
{
    struct ledger_receipt receipt = {0};
    lock(ledger);
    uint64_t stack = dictionary_find(ledger->dictionary, WIRE_STACK, sample->stack);
    uint64_t class_name = dictionary_has(ledger->dictionary, sample->class_name) ? sample->class_name : 0;
    if (ledger->open && (insist || (stack && class_name))) {
        receipt.tracked = enter(ledger, sample, stack, class_name);
        receipt.jdk_frames = dictionary_jdk_frames(ledger->dictionary, stack);
    } else if (ledger->open) {
        receipt.needs_stack = !stack;
        receipt.needs_class = !class_name;
    }
    unlock(ledger);
    return receipt;
}

struct ledger_receipt ledger_record_outsider(struct ledger *ledger, struct outsider sample, struct dictionary_key key,
                                             const char *name, bool insist)
{
    lock(ledger);
    uint64_t stack = dictionary_find(ledger->dictionary, WIRE_STACK, key);
    struct ledger_receipt receipt = {.needs_stack = ledger->open && !stack && !insist};
    if (ledger->open && !receipt.needs_stack)
        receipt.tracked =
            outsiders_add(&ledger->outsiders, sample, stack, dictionary_add_string(ledger->dictionary, name));
    unlock(ledger);
    return receipt;
}

bool ledger_count_out_of_memory(struct ledger *ledger, uint64_t time_ms)
{
    lock(ledger);
    bool due = ledger->out_of_memory.count++ == 0 || time_ms >= ledger->out_of_memory.time_ms + OUT_OF_MEMORY_EVERY_MS;
    if (due)
        ledger->out_of_memory.time_ms = time_ms;
    unlock(ledger);
    return due;
}

/* The status goes first, and tells the daemon how long ago the error was. */
static void encode_out_of_memory(const struct ledger *ledger, struct wire_buffer *out)
{
    wire_encode(out, NULL, &(struct wire_record){WIRE_STATUS, .status = ledger->status});
    struct wire_out_of_memory error = {ledger->out_of_memory.count, ledger->out_of_memory.time_ms,
                                       dictionary_id(ledger->dictionary, ledger->out_of_memory.stack),
                                       wire_text_of(ledger->out_of_memory.message)};
    wire_encode(out, NULL, &(struct wire_record){WIRE_OUT_OF_MEMORY, .out_of_memory = error});
}

void ledger_report_out_of_memory(struct ledger *ledger, struct dictionary_key stack, const char *message)
{
    lock(ledger);
    dictionary_release(ledger->dictionary, ledger->out_of_memory.stack);
    ledger->out_of_memory.stack =
        dictionary_hold(ledger->dictionary, dictionary_find(ledger->dictionary, WIRE_STACK, stack));
    snprintf(ledger->out_of_memory.message, sizeof ledger->out_of_memory.message, "%s", message ? message : "");
    /* In its place in the stream, before the deaths of whatever the program lets go of next. */
    encode_out_of_memory(ledger, &ledger->outbox);
    unlock(ledger);
    wakeup_send(&ledger->setup.sender);
}

/* What the sweeper reads, removes and reports. The slow part of each is done without the lock. */

void ledger_set_open(struct ledger *ledger, bool open)
{
    lock(ledger);
    ledger->open = open;
    unlock(ledger);
}

bool ledger_set_track(struct ledger *ledger, size_t track)
{
    lock_to_remove(ledger);
    bool made = make_tables(ledger, track > ledger->count ? track : ledger->count);
    unlock_removed(ledger);
    return made;
}

static size_t count_tracked(struct ledger *ledger)
{
    lock(ledger);
    size_t count = ledger->count;
    unlock(ledger);
    return count;
}

bool ledger_await_tracked(struct ledger *ledger, uint64_t number)
{
    lock(ledger);
    bool found = ledger->count > 0 && ledger->samples[ledger->count - 1].number >= number;
    ledger->awaited = !found;
    unlock(ledger);
    return found;
}

uint64_t ledger_number_at(struct ledger *ledger, uint64_t time_ms)
{
    uint64_t next_number = ledger_next_number(ledger);
    size_t count = count_tracked(ledger);
    /* From the start, since threads overtake each other between reading the clock and getting a number. */
    for (size_t i = 0; i < count && ledger->samples[i].number < next_number; i++) {
        if (ledger->samples[i].time_ms >= time_ms)
            return ledger->samples[i].number;
    }
    return next_number;
}

struct ledger_samples ledger_samples(struct ledger *ledger)
{
    lock(ledger);
    struct ledger_samples samples = {ledger->samples, ledger->count, ledger->next_number};
    unlock(ledger);
    return samples;
}

struct ledger_totals ledger_totals(struct ledger *ledger)
{
    struct ledger_totals totals = {0};
    for (size_t i = 0, count = count_tracked(ledger); i < count; i++) {
        totals.objects += ledger->samples[i].live_weight;
        totals.bytes += (double)ledger->samples[i].size * ledger->samples[i].live_weight;
    }
    return totals;
}

/* Queues the changes as records like `model`, which is a DEATHS, an UNREACHED or a REWEIGH. */
static void queue_changes(struct ledger *ledger, size_t changes, struct wire_record model)
{
    for (size_t first = 0; first < changes; first += WIRE_BATCH_MAX) {
        size_t count = changes - first < WIRE_BATCH_MAX ? changes - first : WIRE_BATCH_MAX;
        for (size_t i = 0; i < count; i++)
            ledger->batch[i] = ledger->samples[ledger->changed[first + i]].number;
        if (model.type != WIRE_REWEIGH)
            model.deaths = (struct wire_deaths){model.deaths.time_ms, count, ledger->batch};
        else
            model.reweigh = (struct wire_reweigh){count, ledger->batch, ledger->new_weights + first};
        queue(ledger, &model);
        give_way(ledger);
    }
}

void ledger_report_unreached(struct ledger *ledger, const bool *unreached, uint64_t now_ms)
{
    struct wire_record record = {.type = WIRE_UNREACHED, .deaths.time_ms = now_ms};
    size_t count = 0;
    lock_to_remove(ledger);
    for (size_t i = 0; i < ledger->count; i++) {
        if (unreached[i])
            ledger->changed[count++] = (uint32_t)i;
    }
    queue_changes(ledger, count, record);
    queue(ledger, &record);
    unlock_removed(ledger);
}

static void stop_lingering(struct ledger *ledger, struct tracked *sample)
{
    if (sample->lingers)
        ledger->lingering.tracked -= (double)sample->size;
    sample->lingers = false;
}

/* Sets the new live weights, and removes the samples that get 0. Returns how many objects it put in `released`. */
static size_t apply_changes(struct ledger *ledger, size_t changes)
{
    for (size_t i = 0; i < changes; i++) {
        give_way_at(ledger, i);
        ledger->samples[ledger->changed[i]].live_weight = ledger->new_weights[i];
    }
    size_t released = 0;
    for (size_t i = changes > 0 ? ledger->changed[0] : ledger->count; i < ledger->count; i++) {
        give_way_at(ledger, i);
        struct tracked *sample = &ledger->samples[i];
        if (sample->live_weight > 0) {
            ledger->samples[i - released] = *sample;
            continue;
        }
        stop_lingering(ledger, sample);
        dictionary_release(ledger->dictionary, sample->stack);
        dictionary_release(ledger->dictionary, sample->class_name);
        dictionary_release(ledger->dictionary, sample->thread);
        ledger->released[released++] = sample->object;
    }
    ledger->count -= released;
    return released;
}

static void let_go(struct ledger *ledger, const struct ledger_objects *objects, size_t released)
{
    for (size_t i = 0; i < released; i++)
        objects->let_go(objects->context, ledger->released[i]);
}

/* After a collection of the old generation, with the dead marked by `changed`. */
static void review_lingering(struct ledger *ledger, size_t changes, uint64_t confirmed_below)
{
    lingering_restart(&ledger->lingering);
    for (size_t i = 0, change = 0; i < ledger->count; i++) {
        give_way_at(ledger, i);
        struct tracked *sample = &ledger->samples[i];
        bool dead = change < changes && ledger->changed[change] == i;
        change += dead;
        if (sample->lingers && (dead || sample->number < confirmed_below)) {
            lingering_note_fate(&ledger->lingering, sample->stack, dead);
            stop_lingering(ledger, sample);
        }
    }
}

void ledger_sweep(struct ledger *ledger, const struct ledger_objects *objects, uint64_t test_below,
                  struct wire_examined examined, uint64_t now_ms)
{
    size_t count = count_tracked(ledger);
    size_t changes = 0;
    for (size_t i = 0; i < count && ledger->samples[i].number < test_below; i++) {
        if (objects->is_dead(objects->context, &ledger->samples[i])) {
            ledger->changed[changes] = (uint32_t)i;
            ledger->new_weights[changes++] = 0;
        }
    }
    lock_to_remove(ledger);
    if (examined.old.collections != ledger->examined.old.collections ||
        examined.census.time_ms != ledger->examined.census.time_ms)
        review_lingering(ledger, changes, examined.old.below);
    queue_changes(ledger, changes, (struct wire_record){.type = WIRE_DEATHS, .deaths.time_ms = now_ms});
    size_t released = apply_changes(ledger, changes);
    ledger->examined = examined;
    queue(ledger, &(struct wire_record){.type = WIRE_EXAMINED, .examined = examined});
    unlock_removed(ledger);
    let_go(ledger, objects, released);
}

void ledger_sweep_outsiders(struct ledger *ledger, const struct outsiders_judge *judge, uint64_t now_ms)
{
    lock(ledger);
    size_t count = ledger->outsiders.count;
    uint64_t random = (uint64_t)(chance_draw(&ledger->random) * 0x1p63);
    unlock(ledger);
    outsiders_judge(&ledger->outsiders, count, judge, random);
    lock_to_remove(ledger);
    ledger->replay_due |= outsiders_remove(&ledger->outsiders, count, now_ms);
    unlock_removed(ledger);
}

bool ledger_has_many_outsiders(struct ledger *ledger)
{
    lock(ledger);
    bool many = ledger->outsiders.count > OUTSIDERS_CAP;
    unlock(ledger);
    return many;
}

void ledger_ration(struct ledger *ledger, const struct ledger_objects *objects, uint64_t heap_used, uint64_t heap_max)
{
    size_t changes = 0;
    lock_to_remove(ledger);
    bool due = lingering_see_heap(&ledger->lingering, heap_used, heap_max) && ledger->lingering.tracked > 0;
    for (size_t i = 0; due && i < ledger->count; i++) {
        give_way_at(ledger, i);
        const struct tracked *sample = &ledger->samples[i];
        double weight = sample->lingers ? sample->weight / lingering_chance(&ledger->lingering, sample->stack) : 0;
        if (weight > 2 * sample->live_weight) { /* less is not worth the noise */
            ledger->changed[changes] = (uint32_t)i;
            ledger->new_weights[changes++] =
                chance_draw(&ledger->random) * weight < sample->live_weight ? (float)weight : 0;
        }
    }
    queue_changes(ledger, changes, (struct wire_record){.type = WIRE_REWEIGH});
    size_t released = apply_changes(ledger, changes);
    unlock_removed(ledger);
    let_go(ledger, objects, released);
}

/* Evicts a quarter of the samples, or more, so that at most three quarters of the cap are expected to stay. */
static void evict(struct ledger *ledger, const struct ledger_objects *objects)
{
    lock(ledger);
    size_t count = ledger->count;
    uint64_t random = (uint64_t)(chance_draw(&ledger->random) * 0x1p63);
    unlock(ledger);
    size_t wanted = (count < ledger->setup.track ? count : ledger->setup.track) * 3 / 4;
    if (wanted == 0)
        return;
    double threshold = tracked_threshold(ledger->samples, count, wanted);
    size_t changes = 0;
    for (size_t i = 0; i < count; i++) {
        float weight = tracked_reweigh(&ledger->samples[i], threshold, chance_draw(&random));
        if (weight != ledger->samples[i].live_weight) {
            ledger->changed[changes] = (uint32_t)i;
            ledger->new_weights[changes++] = weight;
        }
    }
    lock_to_remove(ledger);
    queue_changes(ledger, changes, (struct wire_record){.type = WIRE_REWEIGH});
    size_t released = apply_changes(ledger, changes);
    ledger->evicted += released;
    unlock_removed(ledger);
    let_go(ledger, objects, released);
}

/* Forgets unused definitions if the dictionary is over so many eighths full. Returns whether it is still crowded. */
static bool forget_if_over(struct ledger *ledger, size_t eighths)
{
    lock_to_remove(ledger);
    bool over = is_dictionary_over(ledger, eighths);
    if (over) {
        dictionary_forget(ledger->dictionary, give_way, ledger);
        ledger->replay_due = true; /* which lets the daemon forget them too */
    }
    bool crowded = over && is_dictionary_over(ledger, 6);
    unlock_removed(ledger);
    return crowded;
}

void ledger_make_room(struct ledger *ledger, const struct ledger_objects *objects)
{
    if (count_tracked(ledger) > ledger->setup.track)
        evict(ledger, objects);
    /* When tracked samples hold most of the dictionary, some of them must go, or new stacks would find no room. */
    bool crowded = forget_if_over(ledger, 7);
    for (int round = 0; crowded && round < 4; round++) {
        evict(ledger, objects);
        crowded = forget_if_over(ledger, 6);
    }
    lock(ledger);
    ledger->sweeper_woken = crowded; /* then the next try can wait for the sweeper's timer */
    unlock(ledger);
}

void ledger_set_status(struct ledger *ledger, const struct wire_status *status)
{
    lock(ledger);
    ledger->status = *status;
    ledger->status.gauges[WIRE_EVICTED_SAMPLES] = ledger->evicted;
    ledger->status.gauges[WIRE_STACKLESS_SAMPLES] = ledger->stackless;
    ledger->status.gauges[WIRE_AGENT_BYTES] =
        dictionary_bytes(ledger->dictionary) + ledger->most_count * sizeof(struct tracked) +
        ledger->outsiders.count * sizeof(struct outsider) + 2 * ledger->outbox.capacity;
    ledger->status_due = true;
    unlock(ledger);
}

bool ledger_connection(const struct ledger *ledger, uint64_t *connection)
{
    *connection = ledger->connection;
    return ledger->connected;
}

bool ledger_answer(struct ledger *ledger, uint64_t connection, const struct wire_record *record)
{
    lock(ledger);
    bool fits = ledger->replies.length < ledger->replies.limit / 2; /* the rest is for replies */
    if (fits && connection == ledger->connection)
        wire_encode(&ledger->replies, NULL, record);
    unlock(ledger);
    return fits;
}

void ledger_put_answers_first(struct ledger *ledger)
{
    struct wire_buffer *outbox = &ledger->outbox, *replies = &ledger->replies;
    lock(ledger);
    if (replies->length > 0 && outbox->limit + replies->length <= ledger->setup.outbox_bytes + REPLIES_BYTES) {
        outbox->limit += replies->length;
        queue(ledger, &(struct wire_record){WIRE_STATUS, .status = ledger->status}); /* a REPLY may be among them */
        wire_buffer_append(outbox, replies->bytes, replies->length);
        if (!outbox->overflowed)
            wire_buffer_release(replies);
    }
    unlock(ledger);
}

void ledger_reply(struct ledger *ledger, uint64_t connection, uint64_t id, const char *error)
{
    lock(ledger);
    if (connection == ledger->connection)
        wire_encode(&ledger->replies, NULL, &(struct wire_record){WIRE_REPLY, .reply = {id, wire_text_of(error)}});
    unlock(ledger);
    wakeup_send(&ledger->setup.sender);
}

/* What the sender takes. */

uint64_t ledger_restart_stream(struct ledger *ledger)
{
    lock(ledger);
    wire_buffer_release(&ledger->outbox);
    wire_buffer_release(&ledger->replies);
    ledger->outbox.overflowed = true;
    ledger->status_due = true;
    ledger->connected = false;
    uint64_t connection = ++ledger->connection;
    unlock(ledger);
    return connection;
}

static struct wire_record record_of(const struct ledger *ledger, const struct tracked *sample)
{
    struct wire_sample sent = {
        .number = sample->number,
        .time_ms = sample->time_ms,
        .collections = sample->collections,
        .stack = dictionary_id(ledger->dictionary, sample->stack),
        .class_name = dictionary_id(ledger->dictionary, sample->class_name),
        .thread = dictionary_id(ledger->dictionary, sample->thread),
        .size = sample->size,
        .length = sample->length,
        .weight = sample->weight,
        .live_weight = sample->live_weight,
    };
    return (struct wire_record){WIRE_SAMPLE, .sample = sent};
}

/* The extent of a replay. What is added after it goes to the outbox, as ever. */
struct replay {
    size_t samples, outsiders;
    struct wire_record end;
};

/* Needs the lock. The outbox goes on from the replay's last sample, before that is encoded. */
static struct replay mark_replay(struct ledger *ledger)
{
    dictionary_mark(ledger->dictionary);
    ledger->previous = (struct wire_delta){0};
    if (ledger->count > 0) {
        struct wire_record last = record_of(ledger, &ledger->samples[ledger->count - 1]);
        ledger->previous = wire_delta_after(&last.sample);
    }
    struct wire_record end = {WIRE_REPLAY_END, .replay_end = {ledger->next_number - 1, ledger->examined}};
    return (struct replay){ledger->count, ledger->outsiders.count, end};
}

/* Needs `removing`, and not the lock. */
static void encode_replay(struct ledger *ledger, const struct replay *replay, struct wire_buffer *batch)
{
    struct wire_delta previous = {0};
    wire_encode(batch, &previous, &(struct wire_record){.type = WIRE_REPLAY_BEGIN});
    dictionary_replay(ledger->dictionary, batch);
    for (size_t i = 0; i < replay->samples; i++) {
        struct wire_record record = record_of(ledger, &ledger->samples[i]);
        wire_encode(batch, &previous, &record);
    }
    wire_encode(batch, NULL, &replay->end);
    outsiders_replay(&ledger->outsiders, replay->outsiders, batch);
}

bool ledger_take(struct ledger *ledger, struct wire_buffer *batch)
{
    if (batch->capacity > ledger->setup.outbox_bytes)
        wire_buffer_release(batch); /* a replay made it large */
    struct wire_buffer empty = {
        .bytes = batch->bytes, .capacity = batch->capacity, .limit = ledger->setup.outbox_bytes};
    struct wire_buffer news = {.limit = SIZE_MAX / 2};
    struct replay replay = {0};
    lock(ledger);
    bool must_replay = ledger->outbox.overflowed || ledger->replay_due;
    if (must_replay) {
        unlock(ledger);
        lock_to_remove(ledger);
        replay = mark_replay(ledger);
        if (ledger->out_of_memory.count > 0)
            encode_out_of_memory(ledger, &news);
    }
    if (ledger->status_due)
        wire_encode(&news, NULL, &(struct wire_record){WIRE_STATUS, .status = ledger->status});
    *batch = ledger->outbox;
    ledger->outbox = empty;
    struct wire_buffer replies = ledger->replies;
    ledger->replies = (struct wire_buffer){.limit = replies.limit};
    ledger->connected = true;
    ledger->replay_due = ledger->status_due = ledger->sender_woken = false;
    unlock(ledger);

    batch->overflowed = false;
    batch->limit = SIZE_MAX / 2; /* what follows is bounded by the tables that it comes from */
    if (must_replay) {
        encode_replay(ledger, &replay, batch);
        pthread_mutex_unlock(&ledger->removing);
    }
    wire_buffer_append(batch, news.bytes, news.length);
    wire_buffer_append(batch, replies.bytes, replies.length);
    bool whole = !batch->overflowed && !news.overflowed;
    wire_buffer_release(&news);
    wire_buffer_release(&replies);
    return whole;
}
