#include "agent/base/yielding_lock.h"

#include <time.h>

enum {
    NAP_NS = 50 * 1000, /* about what a thread takes to wake */
    NAPS_MAX = 4,       /* under a steady stream of takers the holder must still get on */
};

void yielding_lock_init(struct yielding_lock *lock)
{
    pthread_mutex_init(&lock->mutex, NULL);
    atomic_init(&lock->waiting, 0);
}

void yielding_lock_take(struct yielding_lock *lock)
{
    if (pthread_mutex_trylock(&lock->mutex) == 0)
        return;
    lock->waiting++;
    pthread_mutex_lock(&lock->mutex);
    lock->waiting--;
}

void yielding_lock_leave(struct yielding_lock *lock)
{
    pthread_mutex_unlock(&lock->mutex);
}

void yielding_lock_yield(struct yielding_lock *lock)
{
    if (lock->waiting == 0)
        return;
    yielding_lock_leave(lock);
    for (int nap = 0; nap < NAPS_MAX && lock->waiting > 0; nap++)
        nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    yielding_lock_take(lock);
}
