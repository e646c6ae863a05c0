/* The daemon's commands: their queue, and what each does. */
#include "agent/base/clock.h"
#include "agent/gc/sentinels.h"
#include "agent/holders/holders.h"
#include "agent/ledger/ledger.h"
#include "agent/sampling/sampler.h"
#include "agent/sweeper/sweeper_private.h"

#include <stdlib.h>
#include <string.h>

enum {
    FORCE_ATTEMPTS = 3 /* a collection is skipped while a thread is in a JNI critical section */
};

static const char *force_collection(struct sweeper *sweeper)
{
    struct agent *agent = sweeper->agent;
    uint64_t wanted = ledger_next_number(agent->ledger);
    for (int attempt = 0; attempt < FORCE_ATTEMPTS; attempt++) {
        sweeper->collection_ordered = true;
        sweeper_watch(sweeper, true);
        sweeper->collection_ordered = false;
        bool has_sentinel = sentinels_are_ready(agent->sentinels);
        struct wire_examined before = sweeper->examined;
        uint64_t pauses = sweeper->pauses_seen;
        uint64_t start_ms = agent_time_ms(agent);
        /* ZGC and Shenandoah never return from a collection that is forced during the shutdown. */
        sweeper->forcing = true;
        if (!sweeper->finishing)
            (*agent->jvmti)->ForceGarbageCollection(agent->jvmti);
        sweeper->forcing = false;
        if (sweeper->finishing)
            return "the JVM is shutting down";
        sweeper_watch(sweeper, true);
        if (!has_sentinel && sweeper->pauses_seen > pauses)
            sweeper_note_collection(sweeper, wanted); /* the heap is too full for a sentinel: take the JVM's word */
        if (sweeper->examined.collections > before.collections && sweeper->examined.below >= wanted) {
            if (sweeper->examined.old.collections == before.old.collections)
                sweeper_note_old_collection(sweeper, start_ms);
            if (sweeper->examined.old.below < wanted)
                sweeper->examined.old.below = wanted;
            return NULL;
        }
    }
    return "the JVM did not collect when asked; its collector may be Epsilon, or native code may be holding it off";
}

/* Between the pauses of a search the usual work goes on, and the JVM's exit does not wait for the next. */
static void rest(void *context, uint64_t ms)
{
    struct sweeper *sweeper = context;
    sweeper->forcing = false;
    for (uint64_t end_ms = clock_ms() + ms, now_ms = 0; !sweeper->finishing && (now_ms = clock_ms()) < end_ms;) {
        sweeper_do_chores(sweeper);
        wakeup_wait(&sweeper->agent->sweeper_wakeup, end_ms - now_ms < TICK_MS ? (int)(end_ms - now_ms) : TICK_MS);
    }
    sweeper->forcing = true;
}

static const char *find_holders(struct sweeper *sweeper, const struct order *order, char error[HOLDERS_ERROR_SIZE])
{
    struct holders_request request = {
        .agent = sweeper->agent,
        .jni = sweeper->jni,
        .connection = order->connection,
        .command = &order->command,
        .heap_used = sweeper->heap.used,
        .cancelled = &sweeper->finishing,
        .rest = rest,
        .context = sweeper,
    };
    sweeper->forcing = true;
    const char *problem = sweeper->finishing ? "the JVM is shutting down" : holders_find(&request, error);
    sweeper->forcing = false;
    return problem;
}

/* Returns NULL, or why it failed, which may be written in `error`. */
static const char *carry_out(struct sweeper *sweeper, const struct order *order, char error[HOLDERS_ERROR_SIZE])
{
    const struct wire_command *command = &order->command;
    switch (command->verb) {
    case WIRE_SYNC:
        return NULL;
    case WIRE_GC:
        return force_collection(sweeper);
    case WIRE_HOLDERS:
        return find_holders(sweeper, order, error);
    case WIRE_START:
        return sampler_start(sweeper->agent->sampler, command->interval, command->rate);
    case WIRE_STOP:
        sampler_stop(sweeper->agent->sampler);
        return NULL;
    default:
        return "the agent in this JVM is too old for that; restart the JVM to load the installed one";
    }
}

void sweeper_submit(struct sweeper *sweeper, uint64_t connection, const struct wire_command *command)
{
    struct order order = {connection, *command, calloc(command->count + 1, sizeof *order.numbers)};
    if (order.numbers && command->count > 0)
        order.command.numbers = memcpy(order.numbers, command->numbers, command->count * sizeof *order.numbers);
    pthread_mutex_lock(&sweeper->orders_lock);
    bool fits = order.numbers && sweeper->order_count < ORDERS_MAX;
    if (fits)
        sweeper->orders[(sweeper->first_order + sweeper->order_count++) % ORDERS_MAX] = order;
    pthread_mutex_unlock(&sweeper->orders_lock);
    if (fits) {
        wakeup_send(&sweeper->agent->sweeper_wakeup);
        return;
    }
    free(order.numbers);
    ledger_reply(sweeper->agent->ledger, connection, command->id, "the agent is busy with earlier commands");
}

static bool next_order(struct sweeper *sweeper, struct order *order)
{
    pthread_mutex_lock(&sweeper->orders_lock);
    bool found = sweeper->order_count > 0;
    if (found) {
        *order = sweeper->orders[sweeper->first_order];
        sweeper->first_order = (sweeper->first_order + 1) % ORDERS_MAX;
        sweeper->order_count--;
    }
    pthread_mutex_unlock(&sweeper->orders_lock);
    return found;
}

void sweeper_obey_orders(struct sweeper *sweeper)
{
    struct order order;
    while (!sweeper->finishing && next_order(sweeper, &order)) {
        char text[HOLDERS_ERROR_SIZE];
        const char *error = carry_out(sweeper, &order, text);
        free(order.numbers);
        sweeper_catch_up(sweeper);
        sweeper_report_status(sweeper);
        ledger_reply(sweeper->agent->ledger, order.connection, order.command.id, error);
    }
}
