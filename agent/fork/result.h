/* The result of one census, on its way from the walk to the ledger. It lies in memory that a forked child shares. */
#ifndef AGENT_FORK_RESULT_H
#define AGENT_FORK_RESULT_H

#include "agent/ledger/ledger.h"
#include "agent/native/blocks.h"
#include "wire/decode.h"

#include <stdatomic.h>

enum {
    RESULT_ERROR_SIZE = 512,
    RESULT_BYTES_MAX = 16 << 20, /* only the pages in use take memory */
};

enum result_state {
    RESULT_NONE,
    RESULT_DONE,
    RESULT_FAILED,  /* with `error` */
    RESULT_NO_COPY, /* the child did not get the heap */
};

struct result {
    /* The walk sets these, and `state` last. */
    _Atomic enum result_state state;
    char error[RESULT_ERROR_SIZE];
    struct blocks_marks buffers;
    struct wire_census_end end;
    size_t length;

    /* The JVM's side. */
    struct wire_census_begin begin;
    size_t samples; /* that were tracked at the pause */
    struct result_pauses {
        uint64_t count, longest_us, total_us;
    } pauses;
    bool begin_sent, end_sent;
    size_t sent;
    struct wire_lists lists;

    uint8_t records[RESULT_BYTES_MAX]; /* encoded: those between BEGIN and END */
};

/* Zeroed. NULL when memory is short. */
struct result *result_new(void);

/* Takes NULL. */
void result_free(struct result *result);

/* Forgets what a walk has left. */
void result_restart(struct result *result);

/* These two call no malloc. The first returns false when the record does not fit. The second keeps the first error. */
bool result_add(struct result *result, const struct wire_record *record);
void result_fail(struct result *result, const char *error);

/* Decodes the record at `*position`, and moves that on. False at the end, or for a damaged one. */
bool result_next(struct result *result, size_t *position, struct wire_record *record);

/* Whether all its records can be decoded. One that can't would end the daemon's connection. */
bool result_is_sound(struct result *result);

/*
 * Queues as much as the ledger has room for, and returns whether all is queued. What the daemon may assume:
 * - BEGIN is sent only once the whole result is there, so well after the pause. END follows unless the census is
 *   cancelled, or the JVM or the connection ends.
 * - Every sample numbered under `below` has been sent before BEGIN, and each that is still tracked was looked for.
 * - A PLACE may name a sample whose death or eviction has been sent since the pause, before BEGIN or after it.
 */
bool result_send(struct result *result, struct ledger *ledger, uint64_t connection);

#endif
