#include "agent/sweeper/command_queue.h"

#include <stdlib.h>
#include <string.h>

bool command_queue_put(struct command_queue *queue, uint64_t connection, const struct wire_command *command)
{
    struct command_queue_entry entry = {connection, *command, calloc(command->count + 1, sizeof *entry.numbers)};
    if (entry.numbers && command->count > 0)
        entry.command.numbers = memcpy(entry.numbers, command->numbers, command->count * sizeof *entry.numbers);
    pthread_mutex_lock(&queue->lock);
    bool fits = entry.numbers && queue->count < COMMAND_QUEUE_MAX;
    if (fits)
        queue->entries[(queue->first + queue->count++) % COMMAND_QUEUE_MAX] = entry;
    pthread_mutex_unlock(&queue->lock);
    if (!fits)
        free(entry.numbers);
    return fits;
}

bool command_queue_take(struct command_queue *queue, struct command_queue_entry *entry)
{
    pthread_mutex_lock(&queue->lock);
    bool found = queue->count > 0;
    if (found) {
        *entry = queue->entries[queue->first];
        queue->first = (queue->first + 1) % COMMAND_QUEUE_MAX;
        queue->count--;
    }
    pthread_mutex_unlock(&queue->lock);
    return found;
}
