/*
 * The daemon's commands, from the sender that reads them to the sweeper that carries them out. Its lock is held only
 * to copy an entry, and no other is taken under it, so the sender never waits for the JVM.
 */
#ifndef AGENT_SWEEPER_COMMAND_QUEUE_H
#define AGENT_SWEEPER_COMMAND_QUEUE_H

#include "wire/records.h"

#include <pthread.h>

enum {
    COMMAND_QUEUE_MAX = 64
};

struct command_queue_entry {
    uint64_t connection;
    struct wire_command command;
    uint64_t *numbers; /* the command's, which whoever takes the entry must free */
};

/* Starts zeroed, with its lock initialized. */
struct command_queue {
    pthread_mutex_t lock;
    struct command_queue_entry entries[COMMAND_QUEUE_MAX];
    size_t first, count;
};

/* Copies the command. False when the queue is full, or memory is short. */
bool command_queue_put(struct command_queue *queue, uint64_t connection, const struct wire_command *command);

/* Takes the oldest. False when there is none. */
bool command_queue_take(struct command_queue *queue, struct command_queue_entry *entry);

#endif
