/*
 * What libraries call in place of malloc and its kin. Each hook calls the real function, forgets what is freed, and
 * samples by bytes. A hook stays callable for ever, since a library may have kept its address.
 */
#ifndef AGENT_NATIVE_HOOKS_H
#define AGENT_NATIVE_HOOKS_H

#include "agent/native/got.h"

/* An allocation that the sampling has hit. */
struct hooks_hit {
    const char *function;
    uintptr_t address, caller;
    uint64_t size;
    double chance;
    bool is_point; /* the address is of a random byte in a mapping */
};

struct hooks_setup {
    void (*take)(const struct hooks_hit *hit); /* hooks sample nothing on its thread meanwhile, and errno is kept */
    void (*on_load)(void);                     /* the JVM has loaded a library, and has not called it yet */
};

/* Finds the real functions, the first time. Returns the table for got_switch. */
const struct got_hook *hooks_open(struct hooks_setup given, size_t *count);

void hooks_set_interval(uint64_t bytes);

/* Until the next call with NULL, the thread's hit is put there, and not taken. */
void hooks_defer(struct hooks_hit *place);

/* Takes such a hit. */
void hooks_take(const struct hooks_hit *hit, void (*take)(const struct hooks_hit *hit));

#endif
