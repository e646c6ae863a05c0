/*
 * The strings, frames and stacks that the agent has defined, within a bound on their memory. It has no lock of its own.
 *
 * An id is a slot in a table, plus the number of times that the slot has been taken before. So no id is used twice,
 * and one that was forgotten is known for such. Id 0 stands for "none", and every function takes it.
 */
#ifndef AGENT_LEDGER_DICTIONARY_H
#define AGENT_LEDGER_DICTIONARY_H

#include "wire/buffer.h"
#include "wire/records.h"

/* Tells apart the frames or the stacks of one JVM, with no need to look up their names. */
struct dictionary_key {
    uint64_t words[2];
};

struct dictionary_frame {
    const char *class_name, *method, *signature, *file; /* any may be NULL */
    int32_t line;
};

struct dictionary;

/* Each new definition is encoded to `out`. NULL when memory is short. */
struct dictionary *dictionary_new(size_t limit_bytes, struct wire_buffer *out);
void dictionary_free(struct dictionary *dictionary);

/* Each returns the id, after defining it if it is new. That is 0 when there is no room, or a frame was forgotten. */
uint64_t dictionary_add_string(struct dictionary *dictionary, const char *text);
uint64_t dictionary_add_frame(struct dictionary *dictionary, struct dictionary_key key,
                              const struct dictionary_frame *frame);
uint64_t dictionary_add_stack(struct dictionary *dictionary, struct dictionary_key key, const struct wire_stack *stack);

/* The id of a frame or a stack, by its `type`; 0 when it is not defined. */
uint64_t dictionary_find(const struct dictionary *dictionary, enum wire_type type, struct dictionary_key key);

bool dictionary_has(const struct dictionary *dictionary, uint64_t id);

/* How many of the stack's innermost frames are the JDK's. */
size_t dictionary_jdk_frames(const struct dictionary *dictionary, uint64_t stack);

/* A definition that is held is not forgotten. The slot is the short name that its holder keeps. */
uint32_t dictionary_hold(struct dictionary *dictionary, uint64_t id);
void dictionary_release(struct dictionary *dictionary, uint32_t slot);
uint64_t dictionary_id(const struct dictionary *dictionary, uint32_t slot);

/* Forgets all that is not held, or part of something held. It calls `pause` often, and then others may add and hold. */
void dictionary_forget(struct dictionary *dictionary, void (*pause)(void *context), void *context);

/* Notes what is defined now. */
void dictionary_mark(struct dictionary *dictionary);

/* Encodes what was defined at the mark, parts before the whole. Others may add and hold meanwhile, but not forget. */
void dictionary_replay(struct dictionary *dictionary, struct wire_buffer *out);

size_t dictionary_bytes(const struct dictionary *dictionary);

#endif
