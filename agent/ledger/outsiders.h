/* The samples from outside the Java heap that have not ended. It has no lock of its own: the ledger's guards it. */
#ifndef AGENT_LEDGER_OUTSIDERS_H
#define AGENT_LEDGER_OUTSIDERS_H

#include "agent/ledger/dictionary.h"

enum {
    OUTSIDERS_CAP = 16384, /* above it they are evicted, and at half as many again no more are taken */
};

struct outsider {
    enum wire_kind kind;
    uint64_t size, time_ms;
    float weight;
    /* How its maker tells that it has ended. */
    void *handle;
    uint64_t token;

    /* The table's own. */
    uint64_t number;
    uint32_t stack, name; /* slots that it holds in the dictionary */
    float next_weight;    /* the sweeper's: 0 if it has ended, and negative if it is evicted */
};

struct outsiders {
    struct dictionary *dictionary;
    struct wire_buffer *outbox;
    struct outsider *items; /* by rising number. Others only append, so the sweeper reads them without the lock */
    size_t count;
    uint64_t last_number;
    uint64_t *batch;
};

/* False when memory is short. Close it either way. */
bool outsiders_open(struct outsiders *outsiders, struct dictionary *dictionary, struct wire_buffer *outbox);
void outsiders_close(struct outsiders *outsiders);

/* Numbers and reports it. `stack` and `name` are ids. False if there is no room. */
bool outsiders_add(struct outsiders *outsiders, struct outsider sample, uint64_t stack, uint64_t name);

struct outsiders_judge {
    bool (*has_ended)(void *context, const struct outsider *sample);
    void (*let_go)(void *context, const struct outsider *sample);
    void *context;
};

/* Without the lock: decides what becomes of the first `count`, and lets go of those that don't stay. */
void outsiders_judge(struct outsiders *outsiders, size_t count, const struct outsiders_judge *judge, uint64_t random);

/* With the lock: carries that out. Returns whether weights have changed, which only a replay tells. */
bool outsiders_remove(struct outsiders *outsiders, size_t count, uint64_t now_ms);

void outsiders_replay(const struct outsiders *outsiders, size_t count, struct wire_buffer *out);

#endif
