/*
 * The sweeper's inside, for its three files: sweeper.c runs the thread and sweeps, sweeper_watch.c follows the
 * collector, and sweeper_orders.c carries out commands.
 */
#ifndef AGENT_SWEEPER_SWEEPER_PRIVATE_H
#define AGENT_SWEEPER_SWEEPER_PRIVATE_H

#include "agent/base/jni_util.h"
#include "agent/gc/canary.h"
#include "agent/sweeper/sweeper.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    TICK_MS = 100,
    NO_ROOM_RETRY_MS = 5000,
    ORDERS_MAX = 64,
};

struct order {
    uint64_t connection;
    struct wire_command command;
    uint64_t *numbers; /* the command's, which the order owns */
};

struct sweeper {
    struct agent *agent;
    atomic_bool finishing;
    atomic_bool forcing; /* the thread is in a collection or a search, which the JVM's exit must not wait for */

    pthread_mutex_t orders_lock;
    struct order orders[ORDERS_MAX];
    size_t first_order, order_count;

    /* Guards the rest. The thread holds it while it is awake, and sweeper_finish takes it over. */
    pthread_mutex_t busy;
    JNIEnv *jni;
    bool started;
    struct jni_util_heap heap;
    uint64_t heap_reserve; /* what the collector may call free and yet have no room in */
    struct canary canary;
    struct wire_examined examined; /* the ledger hears of it with the next sweep */
    uint64_t heap_after_collection, cpu_ns;
    uint64_t pauses_seen, pause_ms;
    uint64_t old_pauses; /* the count of pauses at the last collection of the whole heap */
    uint64_t ready_ms;   /* when a sentinel was last seen waiting for a pause */
    bool has_sentinel;   /* at the last look one was, or none was needed */
    bool collection_ordered;
    bool collection_unswept, pause_unswept, old_unswept;
    bool swept_for_old; /* the last sweep followed a collection of the whole heap */
    uint64_t next_sweep_ms, next_sentinel_ms;
    uint64_t status_ms, status_heap_used;
};

/* All of these need `busy`. */

/* Learns what the collector has done. Unless `thorough`, sentinels are tested only if there is a sign of that. */
void sweeper_watch(struct sweeper *sweeper, bool thorough);

void sweeper_note_collection(struct sweeper *sweeper, uint64_t horizon);

/* Counts a collection of the whole heap that no sample from `time_ms` on has been through. */
void sweeper_note_old_collection(struct sweeper *sweeper, uint64_t time_ms);

/* Sweeps now, if there can be anything to find. */
void sweeper_catch_up(struct sweeper *sweeper);

void sweeper_do_chores(struct sweeper *sweeper);
void sweeper_report_status(struct sweeper *sweeper);
void sweeper_obey_orders(struct sweeper *sweeper);

#endif
