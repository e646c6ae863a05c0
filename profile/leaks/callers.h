/* Tells which stacks come from one caller, for grouping what grows where no holder is known. */
#ifndef PROFILE_LEAKS_CALLERS_H
#define PROFILE_LEAKS_CALLERS_H

#include "profile/model/symtab.h"

enum {
    CALLERS_UP_MAX = 3
};

/* Starts zeroed, but for `symtab`. */
struct callers {
    const struct symtab *symtab;
    struct intern keys;
};

/*
 * A dense id for the stack's innermost few methods of the program's own, without lines and constructors. With `up`,
 * so many of those are left out first, which gives the id of a stack that allocates in that caller.
 */
uint32_t callers_of(struct callers *callers, uint32_t id, size_t up);

/* Whether two stacks have one caller, or the caller of one has called that of the other. */
bool callers_are_related(struct callers *callers, uint32_t stack, uint32_t other);

#endif
