#include "agent/gc/humongous.h"

#include "agent/gc/g1_regions.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    LOCK_BITS = 3, /* of a header; while they are not UNLOCKED, the rest may be a pointer to the lock */
    UNLOCKED = 1,
    HANDLE_TAG_BITS = 3,
    WATCHES_PER_REGION = 4, /* those of dead arrays wait for the next sweep */
    ATTEMPTS = 8,
};

struct watch {
    const void *address; /* NULL once the array is dead */
    uint64_t header;     /* 0 while the watch is free */
};

/* The lock is held for moments, and over no call into the JVM, since each pause begins by taking it. */
struct humongous {
    jvmtiEnv *jvmti;
    struct g1_regions regions;
    pthread_mutex_t lock;
    bool paused;
    size_t capacity, used, cursor; /* no watch from `used` on is taken, and none before `cursor` is free */
    struct watch *watches;
    struct watch **missing; /* room for one look */
};

struct humongous *humongous_new(jvmtiEnv *jvmti)
{
    struct g1_regions regions;
    struct humongous *humongous = g1_regions_open(&regions) ? malloc(sizeof *humongous) : NULL;
    if (!humongous)
        return NULL;
    size_t capacity = regions.count * WATCHES_PER_REGION;
    *humongous = (struct humongous){.jvmti = jvmti,
                                    .regions = regions,
                                    .lock = PTHREAD_MUTEX_INITIALIZER,
                                    .capacity = capacity,
                                    .watches = calloc(capacity, sizeof(struct watch)),
                                    .missing = calloc(capacity, sizeof(struct watch *))};
    if (humongous->watches && humongous->missing)
        return humongous;
    free(humongous->watches);
    free((void *)humongous->missing);
    free(humongous);
    return NULL;
}

bool humongous_is(const struct humongous *humongous, uint64_t size)
{
    return size > UINT64_C(1) << (humongous->regions.shift - 1);
}

static uint64_t header_at(const void *address)
{
    return *(const volatile uint64_t *)address;
}

/* A JNI reference points at a word that holds the object's address. */
static const void *volatile *word_of(jobject reference)
{
    return (const void *volatile *)((char *)reference - ((uintptr_t)reference & HANDLE_TAG_BITS));
}

/* On success it holds the lock, which keeps any pause from beginning. It also gives `object` its identity hash. */
static bool lock_between_pauses(struct humongous *humongous, jobject object)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        jint hash = 0; /* like any call into the JVM, this one waits for the end of a pause */
        if ((*humongous->jvmti)->GetObjectHashCode(humongous->jvmti, object, &hash) != JVMTI_ERROR_NONE)
            return false;
        pthread_mutex_lock(&humongous->lock);
        if (!humongous->paused)
            return true;
        pthread_mutex_unlock(&humongous->lock);
    }
    return false;
}

void *humongous_watch(struct humongous *humongous, jobject array)
{
    if (!lock_between_pauses(humongous, array))
        return NULL;
    while (humongous->cursor < humongous->used && humongous->watches[humongous->cursor].header)
        humongous->cursor++;
    const void *address = *word_of(array);
    struct watch *watch = NULL;
    if (humongous->cursor < humongous->capacity && g1_regions_has_humongous_at(&humongous->regions, address) &&
        (header_at(address) & LOCK_BITS) == UNLOCKED) {
        watch = &humongous->watches[humongous->cursor];
        *watch = (struct watch){address, header_at(address)};
        humongous->used += humongous->cursor == humongous->used;
    }
    pthread_mutex_unlock(&humongous->lock);
    return watch;
}

bool humongous_owns(const struct humongous *humongous, const void *watch)
{
    return (uintptr_t)watch - (uintptr_t)humongous->watches < humongous->capacity * sizeof(struct watch);
}

bool humongous_is_dead(struct humongous *humongous, const void *watch)
{
    pthread_mutex_lock(&humongous->lock);
    bool dead = !((const struct watch *)watch)->address;
    pthread_mutex_unlock(&humongous->lock);
    return dead;
}

void humongous_release(struct humongous *humongous, void *watch)
{
    pthread_mutex_lock(&humongous->lock);
    *(struct watch *)watch = (struct watch){0};
    size_t index = (size_t)((struct watch *)watch - humongous->watches);
    if (index < humongous->cursor)
        humongous->cursor = index;
    pthread_mutex_unlock(&humongous->lock);
}

uintptr_t humongous_address(const void *watch)
{
    return (uintptr_t)((const struct watch *)watch)->address;
}

void humongous_pause_started(struct humongous *humongous)
{
    pthread_mutex_lock(&humongous->lock);
    humongous->paused = true;
    pthread_mutex_unlock(&humongous->lock);
}

static bool is_in_place(const struct humongous *humongous, const struct watch *watch)
{
    if (!g1_regions_has_humongous_at(&humongous->regions, watch->address))
        return false;
    uint64_t header = header_at(watch->address);
    return header == watch->header || (header & LOCK_BITS) != UNLOCKED;
}

static int by_header(const void *left, const void *right)
{
    uint64_t a = (*(struct watch *const *)left)->header, b = (*(struct watch *const *)right)->header;
    return (a > b) - (a < b);
}

static void find_moved(struct humongous *humongous, size_t missing)
{
    qsort((void *)humongous->missing, missing, sizeof(struct watch *), by_header);
    for (size_t index = 0; index < humongous->regions.count; index++) {
        const void *address = g1_regions_humongous(&humongous->regions, index);
        if (!address)
            continue;
        struct watch found = {address, header_at(address)}, *key = &found;
        struct watch **moved =
            bsearch((void *)&key, (void *)humongous->missing, missing, sizeof(struct watch *), by_header);
        if (moved)
            (*moved)->address = address;
    }
}

void humongous_pause_ended(struct humongous *humongous)
{
    pthread_mutex_lock(&humongous->lock);
    size_t missing = 0;
    for (struct watch *watch = humongous->watches; watch < humongous->watches + humongous->used; watch++) {
        if (watch->address && !is_in_place(humongous, watch)) {
            watch->address = NULL;
            humongous->missing[missing++] = watch;
        }
    }
    if (missing > 0)
        find_moved(humongous, missing);
    humongous->paused = false;
    pthread_mutex_unlock(&humongous->lock);
}
