/* Thins events that come often, by a key, so that a busy source costs little and a quiet one loses nothing. */
#ifndef AGENT_SAMPLING_QUOTA_H
#define AGENT_SAMPLING_QUOTA_H

#include <stdint.h>

enum {
    QUOTA_KEYS = 512
};

/* Set the first two, and zero the rest. Threads may race on it, which only moves the chances. */
struct quota {
    uint32_t per_second; /* the events of one key that are kept */
    uint32_t at_first;   /* and so many more, once */
    _Atomic uint64_t random;
    struct quota_key {
        _Atomic uint32_t second, count, previous, spared;
    } keys[QUOTA_KEYS];
};

/* Counts an event. Returns 0 if it goes, else the chance with which it was kept. It takes no lock. */
double quota_keep(struct quota *quota, uint64_t key, uint64_t now_ms);

#endif
