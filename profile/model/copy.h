/* Copies origins from one profile to another, each once, with their stacks and names. Functions return the new id. */
#ifndef PROFILE_MODEL_COPY_H
#define PROFILE_MODEL_COPY_H

#include "profile/model/profile.h"

struct copy {
    const struct profile *from;
    struct profile *to;
    struct symtab_copy symtab;
    uint32_t *origins; /* by id in `from`: its id in `to` plus one, or 0 while it has not been copied */
};

/* `from` must get no new ids until copy_close, which frees neither profile. */
struct copy copy_open(const struct profile *from, struct profile *to);
void copy_close(struct copy *copy);

/* Also adds the origin's allocation total to that in `to`. */
uint32_t copy_origin(struct copy *copy, uint32_t id);

/* The same for an origin that is not copied yet, under another stack and class, which are ids of `to`. */
uint32_t copy_origin_as(struct copy *copy, uint32_t id, uint32_t stack, uint32_t class_name);

/* What `from` has as facts.out_of_memory_origin, for `to`. */
int64_t copy_failed_origin(struct copy *copy);

/* Adds the samples from outside the heap, and their totals. A sum of JVMs must number them again. */
void copy_outside(struct copy *copy);

/* Changes the sample's ids from those of `from` to those of `to`. */
void copy_renumber(struct copy *copy, struct heap_sample *sample);

#endif
