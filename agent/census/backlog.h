/*
 * References that wait for their turn, oldest first. There may be one for every few objects, as in a cache of soft
 * references, so one that differs from the last only in its target takes a few bytes.
 */
#ifndef AGENT_CENSUS_BACKLOG_H
#define AGENT_CENSUS_BACKLOG_H

#include "agent/census/frontier.h"

/* Starts zeroed. */
struct backlog {
    struct pool bytes;
    size_t read; /* of the bytes */
    struct frontier_entry pushed, popped;
};

/* False when memory is short. */
bool backlog_push(struct backlog *backlog, struct frontier_entry entry);

static inline bool backlog_is_empty(const struct backlog *backlog)
{
    return backlog->read == backlog->bytes.count;
}

/* It must not be empty. */
struct frontier_entry backlog_pop(struct backlog *backlog);

/* Keeps its memory. */
void backlog_clear(struct backlog *backlog);

#endif
