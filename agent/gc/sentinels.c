#include "agent/gc/sentinels.h"

#include "agent/base/jni_util.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    SENTINELS_MAX = 32,
    /*
     * Under -Xcheck:jni, testing a weak reference while a concurrent collector marks keeps its object alive. So a
     * sentinel is several arrays, and each look takes the next. Any one of them proves the horizon.
     */
    TWINS = 8,
};

#define AWAITING_PAUSE UINT64_MAX

struct sentinel {
    jweak twins[TWINS];
    uint64_t horizon;
};

struct sentinels {
    _Atomic uint64_t pauses;
    _Atomic uint64_t first_pause_number; /* the newest sentinel's horizon, once a pause has come; 0 for no sentinel */
    struct sentinel waiting[SENTINELS_MAX]; /* oldest first */
    size_t count, looks;
};

struct sentinels *sentinels_new(void)
{
    return calloc(1, sizeof(struct sentinels));
}

void sentinels_pause_started(struct sentinels *sentinels, uint64_t next_number)
{
    uint64_t awaiting = AWAITING_PAUSE;
    atomic_compare_exchange_strong(&sentinels->first_pause_number, &awaiting, next_number);
}

void sentinels_pause_ended(struct sentinels *sentinels)
{
    sentinels->pauses++;
}

uint64_t sentinels_pauses(const struct sentinels *sentinels)
{
    return sentinels->pauses;
}

bool sentinels_are_ready(const struct sentinels *sentinels)
{
    return sentinels->first_pause_number == AWAITING_PAUSE;
}

uint64_t sentinels_newest(const struct sentinels *sentinels)
{
    return sentinels->count > 0 ? sentinels->waiting[sentinels->count - 1].horizon : 0;
}

static void settle_newest_horizon(struct sentinels *sentinels)
{
    uint64_t number = sentinels->first_pause_number;
    if (number == AWAITING_PAUSE || number == 0)
        return;
    if (sentinels->count > 0 && number > sentinels->waiting[sentinels->count - 1].horizon)
        sentinels->waiting[sentinels->count - 1].horizon = number;
    sentinels->first_pause_number = 0;
}

static void discard(struct sentinel *sentinel, JNIEnv *jni)
{
    for (size_t i = 0; i < TWINS && sentinel->twins[i]; i++)
        (*jni)->DeleteWeakGlobalRef(jni, sentinel->twins[i]);
}

/* Generational ZGC clears only sentinels that have grown old, so the oldest must stay: every second one goes. */
static void thin_out(struct sentinels *sentinels, JNIEnv *jni)
{
    for (size_t i = 0; i < SENTINELS_MAX; i += 2) {
        discard(&sentinels->waiting[i + 1], jni);
        sentinels->waiting[i / 2] = sentinels->waiting[i];
    }
    sentinels->count = SENTINELS_MAX / 2;
}

bool sentinels_place(struct sentinels *sentinels, JNIEnv *jni, uint64_t next_number)
{
    settle_newest_horizon(sentinels);
    if (sentinels->count == SENTINELS_MAX)
        thin_out(sentinels, jni);
    /* Before the arrays exist: a pause in between makes the horizon early, which is safe, where late is not. */
    sentinels->first_pause_number = AWAITING_PAUSE;
    struct sentinel sentinel = {.horizon = next_number};
    for (size_t i = 0; i < TWINS; i++) {
        sentinel.twins[i] = jni_util_new_weak_array(jni, NULL);
        if (!sentinel.twins[i]) {
            discard(&sentinel, jni);
            sentinels->first_pause_number = 0;
            return false;
        }
    }
    sentinels->waiting[sentinels->count++] = sentinel;
    return true;
}

uint64_t sentinels_look(struct sentinels *sentinels, JNIEnv *jni)
{
    size_t twin = sentinels->looks++ % TWINS;
    size_t done = sentinels->count;
    while (done > 0 && !(*jni)->IsSameObject(jni, sentinels->waiting[done - 1].twins[twin], NULL))
        done--;
    if (done == 0)
        return 0;
    settle_newest_horizon(sentinels);
    uint64_t horizon = sentinels->waiting[done - 1].horizon;
    for (size_t i = 0; i < done; i++)
        discard(&sentinels->waiting[i], jni);
    sentinels->count -= done;
    memmove(sentinels->waiting, sentinels->waiting + done, sentinels->count * sizeof *sentinels->waiting);
    if (sentinels->count == 0)
        sentinels->first_pause_number = 0;
    return horizon;
}
