/* The ledger's inside, for its three files: ledger.c adds, ledger_sweep.c removes and ledger_stream.c hands over. */
#ifndef AGENT_LEDGER_LEDGER_PRIVATE_H
#define AGENT_LEDGER_LEDGER_PRIVATE_H

#include "agent/ledger/ledger.h"
#include "agent/ledger/lingering.h"

#include <pthread.h>
#include <stdatomic.h>

struct ledger {
    struct ledger_setup setup;
    pthread_mutex_t lock;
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
    bool sweeper_woken;
    bool awaited, arrived; /* see ledger_await_tracked */

    struct wire_buffer outbox; /* once it has overflowed, nothing is queued until the next replay */
    struct wire_delta previous;
    struct wire_buffer replies; /* and the records that answer a command */
    uint64_t connection;
    bool replay_due, status_due, sender_woken;

    /* The sweeper's alone: the samples that it is about to change, as indices, new live weights and objects. */
    uint32_t *changed;
    float *new_weights;
    void **released;
    uint64_t batch[WIRE_BATCH_MAX];
};

void ledger_lock(struct ledger *ledger);

/* Also wakes the threads that have work now, once until they have done it. */
void ledger_unlock(struct ledger *ledger);

/* These two need the lock. */
void ledger_queue(struct ledger *ledger, const struct wire_record *record);
bool ledger_dictionary_is_over(const struct ledger *ledger, size_t eighths);

#endif
