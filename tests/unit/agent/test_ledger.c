/* The ledger, judged by the stream that it gives a daemon. */
#include "agent/ledger/ledger.h"
#include "tests/unit/unit.h"
#include "wire/decode.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    NUMBERS = 40000,
    IDS = 1 << 17
};

/* A strict reader of the stream: it fails on an id that is used before its definition, or defined twice. */
static struct reader {
    struct wire_decoder decoder;
    uint64_t defined[IDS]; /* by slot */
    float live_weights[NUMBERS];
    size_t replays, samples, deaths, replies, stackless;
    uint64_t examined_below, last_number;
} reader;

static struct ledger *ledger;
static bool dead[NUMBERS];
static char objects[NUMBERS];
static _Atomic size_t held; /* objects that the ledger owns */

static void define(uint64_t id)
{
    ck_assert(id != 0 && reader.defined[id % IDS] < id);
    reader.defined[id % IDS] = id;
}

static void use(uint64_t id)
{
    if (reader.defined[id % IDS] != id)
        ck_abort_msg("an id is used that is not defined");
}

static void read_record(const struct wire_record *record)
{
    switch (record->type) {
    case WIRE_REPLAY_BEGIN:
        reader.replays++;
        memset(reader.defined, 0, sizeof reader.defined);
        memset(reader.live_weights, 0, sizeof reader.live_weights);
        break;
    case WIRE_REPLAY_END:
        reader.last_number = record->replay_end.last_number;
        reader.examined_below = record->replay_end.examined.below;
        break;
    case WIRE_STRING:
        define(record->string.id);
        break;
    case WIRE_FRAME:
        use(record->frame.class_name);
        use(record->frame.method);
        define(record->frame.id);
        break;
    case WIRE_STACK:
        for (size_t i = 0; i < record->stack.depth; i++)
            use(record->stack.frames[i]);
        define(record->stack.id);
        break;
    case WIRE_SAMPLE:
        use(record->sample.stack);
        use(record->sample.class_name);
        use(record->sample.thread);
        reader.samples++;
        reader.stackless += record->sample.stack == 0;
        reader.live_weights[record->sample.number] = record->sample.live_weight;
        break;
    case WIRE_DEATHS:
        reader.deaths += record->deaths.count;
        for (size_t i = 0; i < record->deaths.count; i++)
            reader.live_weights[record->deaths.numbers[i]] = 0;
        break;
    case WIRE_REWEIGH:
        for (size_t i = 0; i < record->reweigh.count; i++)
            reader.live_weights[record->reweigh.numbers[i]] = record->reweigh.live_weights[i];
        break;
    case WIRE_EXAMINED:
        reader.examined_below = record->examined.below;
        break;
    default:
        reader.replies += record->type == WIRE_REPLY;
    }
}

static void drain(void)
{
    static struct wire_lists lists;
    reader.decoder.lists = &lists;
    struct wire_buffer batch = {0};
    ck_assert(ledger_take(ledger, &batch));
    for (size_t at = 0, used = 0; at < batch.length; at += used) {
        struct wire_record record;
        if (wire_decode(&reader.decoder, batch.bytes + at, batch.length - at, &record, &used) != WIRE_DECODED)
            ck_abort_msg("the batch does not decode");
        read_record(&record);
    }
    wire_buffer_release(&batch);
}

static size_t tracked_by_reader(void)
{
    size_t count = 0;
    for (size_t i = 0; i < NUMBERS; i++)
        count += reader.live_weights[i] > 0;
    return count;
}

static bool is_dead(void *context, const struct tracked *sample)
{
    (void)context;
    return dead[(char *)sample->object - objects];
}

static void let_go(void *context, void *object)
{
    (void)context;
    (void)object;
    held--;
}

static const struct ledger_objects heap = {is_dead, let_go, NULL};

static void open_ledger(size_t track, size_t dictionary_bytes, size_t outbox_bytes)
{
    ledger = ledger_new((struct ledger_setup){track, dictionary_bytes, outbox_bytes, 1, {-1}, {-1}});
    ledger_set_open(ledger, true);
    drain();
}

/* Records a sample under a stack of one frame, which is the same for the same `place`. Returns its number. */
static uint64_t allocate(uint64_t place)
{
    uint64_t number = ledger_next_number(ledger);
    char name[32];
    snprintf(name, sizeof name, "Class%zu", (size_t)place);
    struct dictionary_key key = {{place, 0}};
    uint64_t frame = ledger_add_frame(ledger, key, &(struct dictionary_frame){name, "run", "()V", NULL, 7});
    ledger_add_stack(ledger, key, &(struct wire_stack){.depth = 1, .frames = &frame});
    struct ledger_sample sample = {
        key, ledger_add_string(ledger, "byte[]"), "main", 64, 0, 48, 10, 0, &objects[number], false};
    held += ledger_record(ledger, &sample, true).tracked;
    return number;
}

static void *allocate_all(void *done)
{
    for (uint64_t i = 1; i < NUMBERS - 1; i++)
        allocate(i % 5000);
    *(atomic_bool *)done = true;
    return NULL;
}

static void collect(void)
{
    uint64_t next = ledger_next_number(ledger);
    ledger_sweep(ledger, &heap, next, (struct wire_examined){.below = next}, 0);
}

START_TEST(no_sample_from_a_time_on_is_numbered_under_that_time_s_number)
{
    open_ledger(256, 1 << 20, 1 << 20);
    const uint64_t times_ms[] = {10, 20, 31, 30, 40};
    for (size_t i = 0; i < sizeof times_ms / sizeof *times_ms; i++) {
        struct ledger_sample sample = {
            .thread = "main", .size = 8, .time_ms = times_ms[i], .weight = 1, .object = &objects[i + 1]};
        held += ledger_record(ledger, &sample, true).tracked;
    }
    ck_assert_uint_eq(ledger_number_at(ledger, 10), 1);
    ck_assert_uint_eq(ledger_number_at(ledger, 11), 2);
    ck_assert_uint_eq(ledger_number_at(ledger, 31), 3);
    ck_assert_uint_eq(ledger_number_at(ledger, 41), 6);
}
END_TEST

static void *collect_until(void *done)
{
    while (!*(atomic_bool *)done)
        collect();
    return NULL;
}

START_TEST(replays_and_sweeps_beside_an_allocating_thread_lose_nothing)
{
    open_ledger(NUMBERS, 8 << 20, 8 << 20);
    for (size_t i = 0; i < NUMBERS; i++)
        dead[i] = i % 3 == 0;
    atomic_bool done = false;
    pthread_t allocator, sweeper;
    pthread_create(&allocator, NULL, allocate_all, &done);
    pthread_create(&sweeper, NULL, collect_until, &done);
    while (!done) {
        ledger_restart_stream(ledger);
        drain();
        drain();
    }
    pthread_join(allocator, NULL);
    pthread_join(sweeper, NULL);
    collect();
    drain();
    for (size_t i = 1; i < NUMBERS - 1; i++) {
        if ((reader.live_weights[i] > 0) == dead[i])
            ck_abort_msg("the reader is wrong about sample %zu", i);
    }
}
END_TEST

START_TEST(a_sample_waits_for_its_definitions)
{
    open_ledger(256, 1 << 20, 1 << 20);
    struct ledger_receipt receipt = ledger_record(ledger, &(struct ledger_sample){.size = 8, .weight = 1}, false);
    ck_assert(receipt.needs_stack && receipt.needs_class && !receipt.tracked);
    ck_assert_uint_eq(ledger_next_number(ledger), 1);
}
END_TEST

START_TEST(a_closed_ledger_takes_no_sample)
{
    open_ledger(256, 1 << 20, 1 << 20);
    ledger_set_open(ledger, false);
    allocate(1);
    drain();
    ck_assert_uint_eq(reader.samples + held, 0);
}
END_TEST

START_TEST(deaths_reach_the_reader_without_a_replay)
{
    open_ledger(NUMBERS, 1 << 20, 1 << 20);
    for (int i = 0; i < 10000; i++)
        dead[allocate(i % 5)] = i % 10 != 0;
    collect();
    drain();
    ck_assert_uint_eq(reader.replays, 1);
    ck_assert_uint_eq(reader.deaths, 9000);
    ck_assert_uint_eq(tracked_by_reader(), 1000);
    ck_assert_uint_eq(held, 1000);
    ck_assert_uint_eq(reader.examined_below, 10001);
}
END_TEST

START_TEST(an_overflow_is_mended_by_a_replay)
{
    open_ledger(NUMBERS, 1 << 20, 4096);
    for (int i = 0; i < 5000; i++)
        dead[allocate(i % 50)] = i % 2 != 0;
    collect();
    drain();
    ck_assert_uint_eq(reader.replays, 2);
    ck_assert_uint_eq(tracked_by_reader(), 2500);
    ck_assert_uint_eq(reader.last_number, 5000);
    ck_assert_uint_eq(reader.examined_below, 5001);
}
END_TEST

START_TEST(a_new_connection_gets_the_live_set_and_no_old_reply)
{
    open_ledger(256, 1 << 20, 1 << 20);
    uint64_t old = ledger_restart_stream(ledger);
    allocate(1);
    uint64_t connection = ledger_restart_stream(ledger);
    ledger_reply(ledger, old, 1, NULL);
    ledger_reply(ledger, connection, 1, NULL);
    drain();
    ck_assert_uint_eq(tracked_by_reader(), 1);
    ck_assert_uint_eq(reader.samples, 1);
    ck_assert_uint_eq(reader.replies, 1);
}
END_TEST

START_TEST(endless_new_stacks_keep_their_names_in_a_small_dictionary)
{
    open_ledger(NUMBERS, 64 << 10, 1 << 20);
    uint64_t kept = allocate(0);
    for (int i = 1; i < 20000; i++) {
        dead[allocate(i)] = true;
        if (i % 10 == 0) {
            collect();
            ledger_make_room(ledger, &heap);
            drain();
        }
    }
    ck_assert_uint_gt(reader.replays, 50);
    ck_assert_uint_eq(reader.stackless, 0);
    ck_assert_float_eq(reader.live_weights[kept], 10);
}
END_TEST

START_TEST(live_stacks_that_fill_the_dictionary_are_evicted_to_admit_new_ones)
{
    open_ledger(NUMBERS, 64 << 10, 1 << 20);
    for (int i = 0; i < 5000; i++) {
        allocate(i);
        ledger_make_room(ledger, &heap);
    }
    drain();
    ck_assert_uint_eq(reader.stackless, 0);
    ck_assert_uint_eq(tracked_by_reader(), held);
    ck_assert_uint_lt(held, 200);
}
END_TEST

START_TEST(the_table_holds_its_bound_when_the_sweeper_never_runs)
{
    open_ledger(256, 1 << 20, 1 << 20);
    for (int i = 0; i < 30000; i++)
        allocate(1);
    drain();
    ck_assert_uint_eq(reader.samples, 30000);
    ck_assert_uint_le(held, 256 + tracked_headroom(256));
    ledger_make_room(ledger, &heap);
    drain();
    ck_assert_uint_le(held, 256);
    ck_assert_uint_eq(tracked_by_reader(), held);
}
END_TEST

static void start_afresh(void)
{
    memset(&reader, 0, sizeof reader);
    memset(dead, 0, sizeof dead);
    held = 0;
}

static void close_ledger(void)
{
    ledger_free(ledger);
}

enum {
    MIB = 1 << 20,
    ARRAY_BYTES = 4 * MIB,
    ARRAYS = 200,
};

/* Arrays that linger, in a heap with 1,000 MiB free and a young cycle after each 25. Returns their estimated number. */
static double allocate_lingering(bool leaked, size_t *most_held)
{
    const uint64_t base = UINT64_C(1000) * MIB;
    uint64_t used = base, first = ledger_next_number(ledger);
    ledger_ration(ledger, &heap, used, 2 * base);
    for (uint64_t i = 1; i <= ARRAYS; i++) {
        struct ledger_sample sample = {.thread = "main",
                                       .size = ARRAY_BYTES,
                                       .weight = 1,
                                       .object = &objects[ledger_next_number(ledger)],
                                       .lingers = true};
        held += ledger_record(ledger, &sample, true).tracked;
        ledger_ration(ledger, &heap, (used += ARRAY_BYTES) + MIB * UINT64_C(8), 2 * base);
        if (i % 25 == 0)
            ledger_ration(ledger, &heap, used = base + (leaked ? i : held) * ARRAY_BYTES, 2 * base);
        *most_held = held > *most_held ? held : *most_held;
    }
    drain();
    double arrays = 0;
    for (uint64_t number = first; number < first + ARRAYS; number++)
        arrays += reader.live_weights[number];
    return arrays;
}

START_TEST(lingering_churn_is_let_go_and_the_rest_stands_for_it)
{
    enum {
        RUNS = 3000
    };
    double arrays = 0, left = 0;
    size_t most_held = 0;
    for (uint64_t seed = 1; seed <= RUNS; seed++) {
        if (seed > 1)
            ledger_free(ledger);
        reader.decoder = (struct wire_decoder){0};
        held = 0;
        ledger = ledger_new((struct ledger_setup){256, MIB, MIB, seed << 32, {-1}, {-1}});
        ledger_set_open(ledger, true);
        drain();
        arrays += allocate_lingering(false, &most_held) / RUNS;
        left += (double)held / RUNS;
    }
    /* One run's standard deviation is under 350 arrays, so the mean's is under 7. */
    ck_assert_double_eq_tol(arrays, ARRAYS, 30);
    ck_assert_double_lt(left * ARRAY_BYTES, 10.0 * MIB);
    ck_assert_uint_lt(most_held * ARRAY_BYTES, 125 * MIB);
}
END_TEST

START_TEST(a_lingering_leak_keeps_enough_samples_for_a_margin)
{
    size_t most_held = 0;
    open_ledger(256, MIB, MIB);
    ck_assert_double_gt(allocate_lingering(true, &most_held), ARRAYS / 4.0);
    ck_assert_uint_ge(most_held, 8);
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_afresh, close_ledger);
    tcase_add_test(tests, no_sample_from_a_time_on_is_numbered_under_that_time_s_number);
    tcase_add_test(tests, lingering_churn_is_let_go_and_the_rest_stands_for_it);
    tcase_add_test(tests, a_lingering_leak_keeps_enough_samples_for_a_margin);
    tcase_add_test(tests, replays_and_sweeps_beside_an_allocating_thread_lose_nothing);
    tcase_add_test(tests, a_sample_waits_for_its_definitions);
    tcase_add_test(tests, a_closed_ledger_takes_no_sample);
    tcase_add_test(tests, deaths_reach_the_reader_without_a_replay);
    tcase_add_test(tests, an_overflow_is_mended_by_a_replay);
    tcase_add_test(tests, a_new_connection_gets_the_live_set_and_no_old_reply);
    tcase_add_test(tests, endless_new_stacks_keep_their_names_in_a_small_dictionary);
    tcase_add_test(tests, live_stacks_that_fill_the_dictionary_are_evicted_to_admit_new_ones);
    tcase_add_test(tests, the_table_holds_its_bound_when_the_sweeper_never_runs);
}
