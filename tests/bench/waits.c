/*
 * `waits SAMPLES` fills a ledger, and records a sample every 0.2 ms while another thread does a chore on it. For each
 * chore it prints a name, and then in microseconds how long that took and the longest that a sample took meanwhile.
 */
#include "agent/base/clock.h"
#include "agent/ledger/ledger.h"
#include "wire/quantity.h"

#include <err.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    STACKS = 20000,
    DEPTH = 30,
    REST_US = 200,
    LIMIT_BYTES = 16 << 20,
};

static struct ledger *ledger;
static atomic_bool done;
static uint64_t chore_ns;

static void record(uint64_t place)
{
    struct ledger_sample sample = {.stack = {{place % STACKS}}, .thread = "main", .size = 64, .weight = 10};
    sample.object = &ledger;
    ledger_record(ledger, &sample, true);
}

static void define_stacks(void)
{
    uint64_t frames[DEPTH];
    for (uint64_t i = 0; i < STACKS + DEPTH; i++) {
        struct dictionary_frame frame = {"com.acme.Shop", "run", "()V", "Shop.java", (int32_t)i};
        frames[i % DEPTH] = ledger_add_frame(ledger, (struct dictionary_key){{i}}, &frame);
        if (i >= DEPTH)
            ledger_add_stack(ledger, (struct dictionary_key){{i - DEPTH}},
                             &(struct wire_stack){.depth = DEPTH, .frames = frames});
    }
}

static void replay(void)
{
    struct wire_buffer batch = {0};
    ledger_restart_stream(ledger);
    ledger_take(ledger, &batch);
    wire_buffer_release(&batch);
}

static bool is_odd(void *context, const struct tracked *sample)
{
    (void)context;
    return sample->number % 2;
}

static void let_go(void *context, void *object)
{
    (void)context, (void)object;
}

static void sweep(void)
{
    uint64_t next = ledger_next_number(ledger);
    ledger_sweep(ledger, &(struct ledger_objects){is_odd, let_go, NULL}, next, (struct wire_examined){.below = next},
                 0);
}

struct chore {
    const char *name;
    void (*run)(void);
};

static void *do_chore(void *argument)
{
    const struct chore *chore = argument;
    usleep(10 * REST_US);
    uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
    chore->run();
    chore_ns = clock_ns(CLOCK_MONOTONIC) - start_ns;
    done = true;
    return NULL;
}

static void measure(struct chore chore)
{
    pthread_t thread;
    uint64_t longest_ns = 0;
    done = false;
    if (pthread_create(&thread, NULL, do_chore, &chore) != 0)
        errx(EXIT_FAILURE, "can't start a thread");
    for (uint64_t i = 0; !done; i++) {
        uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
        record(i);
        uint64_t took_ns = clock_ns(CLOCK_MONOTONIC) - start_ns;
        longest_ns = MAX(longest_ns, took_ns);
        usleep(REST_US);
    }
    pthread_join(thread, NULL);
    printf("%s %" PRIu64 " %" PRIu64 "\n", chore.name, chore_ns / 1000, longest_ns / 1000);
}

int main(int argc, char **argv)
{
    uint64_t samples = 0;
    if (argc != 2 || !wire_parse_count(argv[1], WIRE_TRACKED_MAX / 2, &samples))
        errx(EXIT_FAILURE, "usage: waits SAMPLES");
    ledger = ledger_new((struct ledger_setup){samples, LIMIT_BYTES, LIMIT_BYTES, 1, {-1}, {-1}});
    if (!ledger)
        errx(EXIT_FAILURE, "out of memory");
    ledger_set_open(ledger, true);
    define_stacks();
    for (uint64_t i = 0; i < samples; i++)
        record(i);
    measure((struct chore){"replay", replay});
    measure((struct chore){"sweep", sweep});
    ledger_free(ledger);
    return EXIT_SUCCESS;
}
