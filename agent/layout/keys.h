/*
 * Names a ThreadLocal or a ClassValue after the field that has it. The walk must get the same label in each pass, so a
 * key that has been used without a name never gets one.
 */
#ifndef AGENT_LAYOUT_KEYS_H
#define AGENT_LAYOUT_KEYS_H

#include "agent/census/labels.h"

/* Starts zeroed. It holds a bounded number of keys, and further ones have no name. */
struct keys {
    struct map names;
};

/* Only such keys are remembered: a program may have millions of ThreadLocals that no thread has a value for. */
void keys_want(struct keys *keys, uintptr_t key);

/* Names a wanted key, if it is still open and `label` is that of a field. */
void keys_offer(struct keys *keys, const struct labels *labels, uintptr_t key, uint32_t label);

/* Its text, or 0. That settles it. */
uint32_t keys_use(struct keys *keys, uintptr_t key);

#endif
