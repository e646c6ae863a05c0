/* How the ledger's records become a stream: batches, replays, the status and replies. */
#include "agent/ledger/ledger_private.h"
#include "wire/encode.h"

#include <stdio.h>

enum {
    OUT_OF_MEMORY_EVERY_MS = 100
};

void ledger_set_status(struct ledger *ledger, const struct wire_status *status)
{
    ledger_lock(ledger);
    ledger->status = *status;
    ledger->status.gauges[WIRE_EVICTED_SAMPLES] = ledger->evicted;
    ledger->status.gauges[WIRE_STACKLESS_SAMPLES] = ledger->stackless;
    ledger->status.gauges[WIRE_AGENT_BYTES] = dictionary_bytes(ledger->dictionary) +
                                              ledger->most_count * sizeof(struct tracked) + 2 * ledger->outbox.capacity;
    ledger->status_due = true;
    ledger_unlock(ledger);
}

bool ledger_answer(struct ledger *ledger, uint64_t connection, const struct wire_record *record)
{
    ledger_lock(ledger);
    bool fits = record->type != WIRE_CHAIN || ledger->replies.length < ledger->replies.limit / 2;
    if (fits && connection == ledger->connection)
        wire_encode(&ledger->replies, NULL, record);
    ledger_unlock(ledger);
    return fits;
}

void ledger_reply(struct ledger *ledger, uint64_t connection, uint64_t id, const char *error)
{
    ledger_lock(ledger);
    if (connection == ledger->connection)
        wire_encode(&ledger->replies, NULL, &(struct wire_record){WIRE_REPLY, .reply = {id, wire_text_of(error)}});
    ledger_unlock(ledger);
    wakeup_send(&ledger->setup.sender);
}

bool ledger_count_out_of_memory(struct ledger *ledger, uint64_t time_ms)
{
    ledger_lock(ledger);
    bool due = ledger->out_of_memory.count++ == 0 || time_ms >= ledger->out_of_memory.time_ms + OUT_OF_MEMORY_EVERY_MS;
    if (due)
        ledger->out_of_memory.time_ms = time_ms;
    ledger_unlock(ledger);
    return due;
}

static void encode_out_of_memory(const struct ledger *ledger, struct wire_buffer *out)
{
    struct wire_out_of_memory error = {ledger->out_of_memory.count, ledger->out_of_memory.time_ms,
                                       dictionary_id(ledger->dictionary, ledger->out_of_memory.stack),
                                       wire_text_of(ledger->out_of_memory.message)};
    wire_encode(out, NULL, &(struct wire_record){WIRE_OUT_OF_MEMORY, .out_of_memory = error});
}

void ledger_report_out_of_memory(struct ledger *ledger, struct dictionary_key stack, const char *message)
{
    ledger_lock(ledger);
    dictionary_release(ledger->dictionary, ledger->out_of_memory.stack);
    ledger->out_of_memory.stack =
        dictionary_hold(ledger->dictionary, dictionary_find(ledger->dictionary, WIRE_STACK, stack));
    snprintf(ledger->out_of_memory.message, sizeof ledger->out_of_memory.message, "%s", message ? message : "");
    /* In its place in the stream, before the deaths of whatever the program lets go of next. */
    ledger_queue(ledger, &(struct wire_record){WIRE_STATUS, .status = ledger->status});
    encode_out_of_memory(ledger, &ledger->outbox);
    ledger_unlock(ledger);
    wakeup_send(&ledger->setup.sender);
}

uint64_t ledger_restart_stream(struct ledger *ledger)
{
    ledger_lock(ledger);
    wire_buffer_release(&ledger->outbox);
    wire_buffer_release(&ledger->replies);
    ledger->outbox.overflowed = true;
    ledger->status_due = true;
    uint64_t connection = ++ledger->connection;
    ledger_unlock(ledger);
    return connection;
}

static void replay(struct ledger *ledger, struct wire_buffer *batch)
{
    wire_encode(batch, &ledger->previous, &(struct wire_record){.type = WIRE_REPLAY_BEGIN});
    dictionary_replay(ledger->dictionary, batch);
    struct wire_record record = {.type = WIRE_SAMPLE};
    for (const struct tracked *sample = ledger->samples; sample < ledger->samples + ledger->count; sample++) {
        record.sample = (struct wire_sample){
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
        wire_encode(batch, &ledger->previous, &record);
    }
    record = (struct wire_record){WIRE_REPLAY_END, .replay_end = {ledger->next_number - 1, ledger->examined}};
    wire_encode(batch, NULL, &record);
    if (ledger->out_of_memory.count > 0)
        encode_out_of_memory(ledger, batch);
}

bool ledger_take(struct ledger *ledger, struct wire_buffer *batch)
{
    if (batch->capacity > ledger->setup.outbox_bytes)
        wire_buffer_release(batch); /* a replay made it large */
    struct wire_buffer empty = {
        .bytes = batch->bytes, .capacity = batch->capacity, .limit = ledger->setup.outbox_bytes};
    ledger_lock(ledger);
    *batch = ledger->outbox;
    ledger->outbox = empty;
    bool must_replay = batch->overflowed || ledger->replay_due;
    batch->overflowed = false;
    batch->limit = SIZE_MAX / 2; /* what follows is bounded by the tables that it comes from */
    if (must_replay)
        replay(ledger, batch);
    if (ledger->status_due)
        wire_encode(batch, NULL, &(struct wire_record){WIRE_STATUS, .status = ledger->status});
    wire_buffer_append(batch, ledger->replies.bytes, ledger->replies.length);
    wire_buffer_release(&ledger->replies);
    ledger->replay_due = ledger->status_due = ledger->sender_woken = false;
    ledger_unlock(ledger);
    return !batch->overflowed;
}
