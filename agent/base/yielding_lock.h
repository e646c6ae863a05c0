/* A mutex whose holder can let those who wait go first. With a plain one, it would get the lock back before they wake.
 */
#ifndef AGENT_BASE_YIELDING_LOCK_H
#define AGENT_BASE_YIELDING_LOCK_H

#include <pthread.h>
#include <stdatomic.h>

struct yielding_lock {
    pthread_mutex_t mutex;
    atomic_uint waiting;
};

void yielding_lock_init(struct yielding_lock *lock);
void yielding_lock_take(struct yielding_lock *lock);
void yielding_lock_leave(struct yielding_lock *lock);

/* For its holder. Costs next to nothing unless somebody waits. */
void yielding_lock_yield(struct yielding_lock *lock);

#endif
