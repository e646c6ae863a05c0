/* A simulated agent: one connection to the daemon, with a made-up program. Any failure ends the process. */
#ifndef TESTS_BENCH_PUPPET_H
#define TESTS_BENCH_PUPPET_H

#include "wire/buffer.h"
#include "wire/decode.h"

struct puppet {
    int fd;
    uint64_t id, stacks, start_ms;
    uint64_t taken, kept, collections;
    unsigned short seed[3];
    struct wire_delta previous;
    struct wire_buffer out, in;
};

/* Connects, greets, and defines the stacks. */
void puppet_start(struct puppet *puppet, const char *dir, uint64_t stacks);

/* The two steps of a return, once `fd` is closed. The replay has the stacks, and no sample. */
void puppet_greet(struct puppet *puppet, const char *dir);
void puppet_replay(struct puppet *puppet);

/* Sends at most WIRE_BATCH_MAX samples, and then a collection that one in `survival` survives. */
void puppet_allocate(struct puppet *puppet, uint64_t count, uint64_t survival);

/* Reads once, and answers the commands. */
void puppet_answer(struct puppet *puppet);

/* Says goodbye, and frees all. */
void puppet_finish(struct puppet *puppet);

#endif
