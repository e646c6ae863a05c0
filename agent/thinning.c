#include "agent/thinning.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    SITES = 4096,
    WAYS = 4, /* the slots that a key may take: one cache line */
    CACHE_LINE = 64,
};

#define HEAT_SECONDS 1.0F    /* `heat` follows a site's events a second this closely */
#define MEMORY_SECONDS 30.0F /* `events` and the fates fade at this pace */
#define FREE_EVENTS 64.0F    /* a dying site is thinned from here on, by the square root of its events */
#define FREE_RATE 8.0F       /* and never below this many walks a second */
#define SURVIVAL_GAIN 4.0F   /* a site is kept whole when 1/16 of its bytes survive */
#define SITE_FLOOR (1.0F / 128)
#define RATE_FLOOR (1.0 / 65536)

/* What every event reads. It is written under the lock, at most once for each walk and each tick. */
struct gate {
    _Atomic uint64_t key; /* 0 when free */
    _Atomic float heat;
    _Atomic float keep; /* by the site's own rule; 0 marks a vague key */
};

/* Guarded by the lock. */
struct record {
    float events;
    float dead, surviving; /* bytes */
};

/* Belongs to the thread that sweeps. */
struct fates {
    float dead, surviving;
};

struct thinning {
    _Alignas(CACHE_LINE) struct gate gates[SITES];
    _Atomic uint64_t rate;
    _Atomic float level; /* the walks a second that one site may have; it falls as `tokens` run out */

    _Alignas(CACHE_LINE) pthread_mutex_t lock;
    double tokens; /* a bucket that holds one second of walks */
    uint64_t refill_ms, tick_ms;
    struct record records[SITES];

    struct fates sweep[SITES];
};

static float load(const _Atomic float *value)
{
    return atomic_load_explicit(value, memory_order_relaxed);
}

static void store(_Atomic float *value, float new_value)
{
    atomic_store_explicit(value, new_value, memory_order_relaxed);
}

struct thinning *thinning_new(void)
{
    struct thinning *thinning = aligned_alloc(CACHE_LINE, sizeof *thinning);
    if (thinning)
        *thinning = (struct thinning){.lock = PTHREAD_MUTEX_INITIALIZER};
    return thinning;
}

void thinning_free(struct thinning *thinning)
{
    free(thinning);
}

/* Refills the bucket and takes `walks` from it. The cube spans the range from one busy site to thousands. */
static void spend(struct thinning *thinning, double walks, uint64_t now_ms)
{
    double rate = (double)thinning_rate(thinning);
    if (now_ms > thinning->refill_ms) {
        thinning->tokens = fmin(rate, thinning->tokens + rate * (double)(now_ms - thinning->refill_ms) / 1000);
        thinning->refill_ms = now_ms;
    }
    thinning->tokens = fmax(0, thinning->tokens - walks);
    double fill = rate > 0 ? thinning->tokens / rate : 0;
    store(&thinning->level, (float)(4 * rate * fill * fill * fill));
}

void thinning_set_rate(struct thinning *thinning, uint64_t rate, uint64_t now_ms)
{
    pthread_mutex_lock(&thinning->lock);
    for (size_t site = 0; site < SITES; site++)
        atomic_store_explicit(&thinning->gates[site].key, 0, memory_order_relaxed);
    atomic_store(&thinning->rate, rate);
    thinning->tokens = (double)rate;
    thinning->tick_ms = now_ms;
    spend(thinning, 0, now_ms);
    pthread_mutex_unlock(&thinning->lock);
}

uint64_t thinning_rate(const struct thinning *thinning)
{
    return atomic_load_explicit(&thinning->rate, memory_order_relaxed);
}

static size_t first_way(uint64_t key)
{
    return (key >> 32) % (SITES / WAYS) * WAYS;
}

static size_t find(const struct thinning *thinning, uint64_t key)
{
    for (size_t way = 0, site = first_way(key); way < WAYS; way++, site++) {
        if (atomic_load_explicit(&thinning->gates[site].key, memory_order_acquire) == (key | 1))
            return site;
    }
    return THINNING_NO_SITE;
}

struct thinning_advice thinning_ask(const struct thinning *thinning, uint64_t key)
{
    size_t site = find(thinning, key);
    bool known = site != THINNING_NO_SITE;
    float own = known ? load(&thinning->gates[site].keep) : 1;
    float heat = known ? load(&thinning->gates[site].heat) : 0;
    double share = load(&thinning->level) / (heat + 1);
    return (struct thinning_advice){.keep = fmax(RATE_FLOOR, fmin(own, share)), .vague = own == 0};
}

/* Takes a free slot, else that of the site with the fewest events. */
static size_t find_or_claim(struct thinning *thinning, uint64_t key)
{
    size_t site = find(thinning, key);
    if (site != THINNING_NO_SITE)
        return site;
    site = first_way(key);
    for (size_t other = site + 1; other < first_way(key) + WAYS && thinning->gates[site].key != 0; other++) {
        if (thinning->gates[other].key == 0 || thinning->records[other].events < thinning->records[site].events)
            site = other;
    }
    thinning->records[site] = (struct record){0};
    store(&thinning->gates[site].heat, 0);
    store(&thinning->gates[site].keep, 1);
    atomic_store_explicit(&thinning->gates[site].key, key | 1, memory_order_release);
    return site;
}

/* Walks in proportion to the square root of the surviving share give the least variance of live bytes for their cost.
 */
static float own_rule(const struct record *record, float heat)
{
    if (record->dead < 1)
        return 1;
    float for_allocation = fmaxf(sqrtf(FREE_EVENTS / (record->events + 1)), FREE_RATE / (heat + 1));
    float for_survival = SURVIVAL_GAIN * sqrtf(record->surviving / (record->surviving + record->dead));
    return fminf(1, fmaxf(SITE_FLOOR, fmaxf(for_allocation, for_survival)));
}

static void set_heat(struct thinning *thinning, size_t site, float heat)
{
    struct gate *gate = &thinning->gates[site];
    store(&gate->heat, heat);
    if (load(&gate->keep) > 0)
        store(&gate->keep, own_rule(&thinning->records[site], heat));
}

uint16_t thinning_kept(struct thinning *thinning, uint64_t key, double keep, uint64_t now_ms)
{
    pthread_mutex_lock(&thinning->lock);
    size_t site = find_or_claim(thinning, key);
    /* Events that are thinned away write nothing, so each kept one is counted for them too. */
    float events = (float)(1 / keep);
    thinning->records[site].events += events;
    set_heat(thinning, site, load(&thinning->gates[site].heat) + events / HEAT_SECONDS);
    spend(thinning, 1, now_ms);
    pthread_mutex_unlock(&thinning->lock);
    return (uint16_t)site;
}

void thinning_mark_vague(struct thinning *thinning, uint64_t key)
{
    pthread_mutex_lock(&thinning->lock);
    size_t site = find_or_claim(thinning, key);
    thinning->records[site].events += FREE_EVENTS; /* no event is counted here, so this holds its slot for a while */
    store(&thinning->gates[site].keep, 0);
    pthread_mutex_unlock(&thinning->lock);
}

void thinning_died(struct thinning *thinning, uint16_t site, double bytes)
{
    if (site != THINNING_NO_SITE)
        thinning->sweep[site].dead += (float)bytes;
}

void thinning_survived(struct thinning *thinning, uint16_t site, double bytes, uint64_t age_ms)
{
    if (site != THINNING_NO_SITE && age_ms < (uint64_t)MEMORY_SECONDS * 1000)
        thinning->sweep[site].surviving += (float)bytes;
}

void thinning_end_sweep(struct thinning *thinning)
{
    pthread_mutex_lock(&thinning->lock);
    for (size_t site = 0; site < SITES; site++) {
        thinning->records[site].dead += thinning->sweep[site].dead;
        thinning->records[site].surviving = thinning->sweep[site].surviving;
        thinning->sweep[site] = (struct fates){0};
    }
    pthread_mutex_unlock(&thinning->lock);
}

/* Stops at 0, since arithmetic on the smallest floats is slow. */
static float fade(float value, float factor)
{
    return value > 1e-3F ? value * factor : 0;
}

void thinning_tick(struct thinning *thinning, uint64_t now_ms)
{
    pthread_mutex_lock(&thinning->lock);
    float seconds = (float)(now_ms - thinning->tick_ms) / 1000;
    float cooling = expf(-seconds / HEAT_SECONDS);
    float fading = expf(-seconds / MEMORY_SECONDS);
    thinning->tick_ms = now_ms;
    for (size_t site = 0; site < SITES; site++) {
        struct record *record = &thinning->records[site];
        if (record->events == 0)
            continue;
        record->events = fade(record->events, fading);
        record->dead = fade(record->dead, fading);
        set_heat(thinning, site, fade(load(&thinning->gates[site].heat), cooling));
    }
    spend(thinning, 0, now_ms);
    pthread_mutex_unlock(&thinning->lock);
}
