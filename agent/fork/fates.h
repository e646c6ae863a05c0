/*
 * What a finished census says of the tracked samples: those that it did not reach are dead, and the others were live
 * at its pause. That is all that a collection of the whole heap would tell.
 *
 * An object that only weak references hold is dead here, as such a collection would make it. So is one that only an
 * object holds which the JIT has taken apart, where the pause does not rebuild those: it is a running method's own, and
 * goes when that returns.
 */
#ifndef AGENT_FORK_FATES_H
#define AGENT_FORK_FATES_H

#include "agent/fork/result.h"

struct fates {
    bool known;          /* false, with the rest zero, if the census may have missed live objects in number */
    uint64_t time_ms;    /* of its pause */
    uint64_t below;      /* it looked for the samples numbered under this */
    uint64_t bytes;      /* all that it reached */
    uint64_t *unreached; /* their numbers, rising; the caller frees them */
    size_t count;
    struct blocks_marks buffers; /* the sampled direct buffers that it reached */
};

/* For a result that is DONE. Nothing is known when memory is short. */
struct fates fates_of(struct result *result);

bool fates_is_dead(const struct fates *fates, uint64_t number);

#endif
