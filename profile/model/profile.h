/*
 * One JVM's sampled heap in memory. The daemon keeps one for each JVM, a snapshot is one written down, and every view
 * is computed from one.
 *
 * Strings, frames, stacks and origins are interned: equal content has one id, and ids are dense from 0.
 */
#ifndef PROFILE_MODEL_PROFILE_H
#define PROFILE_MODEL_PROFILE_H

#include "profile/model/history.h"
#include "profile/model/jvm_info.h"
#include "profile/model/threads.h"
#include "profile/util/estimate.h"
#include "profile/util/intern.h"

enum {
    PROFILE_EMPTY_STRING = 0,
    PROFILE_EMPTY_STACK = 0, /* no Java frames, or none that were recorded */
    PROFILE_TEXT_MAX = 1024, /* bytes in a string; a longer one is cut */
    PROFILE_LINE_UNKNOWN = -1,
    PROFILE_LINE_NATIVE = -3,
};

struct profile_frame {
    uint32_t class_name, method, signature, file; /* strings; classes are in source form: com.acme.Cache$Entry */
    int32_t line;
};

struct profile_stack {
    const uint32_t *frames; /* innermost first */
    uint32_t depth;
    bool truncated; /* its outer frames were cut */
};

/* One class allocated under one stack: the unit of the allocation totals, and a row of ALLOC_SITES. */
struct profile_origin {
    uint32_t stack;
    uint32_t class_name; /* a string, in source form: byte[], java.lang.String[][] */
    struct estimate allocated;
    double untracked_bytes; /* where the agent rationed its tracking, the most that one more live sample could weigh */
    bool unsettled;         /* the walk at the exit left open what is live here */
};

struct profile_sample {
    uint64_t number;
    uint64_t size;
    int64_t birth_ms; /* since 1970 */
    uint32_t origin;
    uint32_t thread;            /* a string: its pool's name */
    int32_t length;             /* of an array, else -1 */
    uint32_t birth_collections; /* facts.collections at its birth, modulo 2^32 */
    float weight, live_weight;
};

struct profile_death {
    struct profile_sample sample;
    int64_t death_ms; /* when it was found dead */
};

struct profile_samples {
    struct profile_sample *items;
    size_t count, capacity;
};

struct profile_deaths {
    struct profile_death *items;
    size_t count, capacity;
};

/* See peak.h. */
struct peak;
enum peak_kind {
    PEAK_LIVE,
    PEAK_BURST,
    PEAK_KINDS
};

/* Owns all that it points to. Read the fields freely; add to the interned ones only through the functions below. */
struct profile {
    struct jvm_info facts;
    struct intern strings, frames, stacks, origin_keys;
    struct profile_origin *origins; /* origin_keys.count of them */
    size_t origin_capacity;
    struct threads threads;
    struct profile_samples samples; /* live and young, by rising number */
    struct profile_deaths recent;   /* the last to die, oldest first */
    /*
     * Drawn from all deaths with replacement, in proportion to size * live weight. So one death may stand here several
     * times, and each entry stands for an equal share of `collected.bytes`.
     */
    struct profile_deaths frequent;
    struct estimate *frequent_shares; /* in a sum of JVMs, whose entries differ, what each stands for; else NULL */
    struct estimate collected;        /* all deaths since facts.totals_since_ms, by live weight */
    struct history history;
    struct peak *peaks[PEAK_KINDS]; /* each may be NULL */
    struct holders *holders;        /* the last search for them, or NULL; see holders.h */
    double least_live_sample;       /* in a sum of JVMs, the least that one more live sample weighs; else 0 */
};

/* Has the empty string and the empty stack, and nothing else. */
struct profile *profile_new(void);

/* Takes NULL. */
void profile_free(struct profile *profile);

/* Each of these returns the id of equal content, which it adds if it is new. A string goes through text_clean. */
uint32_t profile_add_string(struct profile *profile, const char *bytes, size_t length);
uint32_t profile_add_frame(struct profile *profile, struct profile_frame frame);
uint32_t profile_add_stack(struct profile *profile, struct profile_stack stack);
uint32_t profile_add_origin(struct profile *profile, uint32_t stack, uint32_t class_name);

/* What these return stays valid as long as the profile. */
const char *profile_string(const struct profile *profile, uint32_t id);
const struct profile_frame *profile_frame(const struct profile *profile, uint32_t id);
struct profile_stack profile_stack(const struct profile *profile, uint32_t id);

/* The string that names the pool of a thread's. Agents and files of format 1 may have the whole, private name. */
uint32_t profile_pool_of(struct profile *profile, uint32_t thread);

/* Adds a sample to the allocation totals of its origin and its thread. */
void profile_count(struct profile *profile, const struct profile_sample *sample);

void profile_samples_push(struct profile_samples *samples, const struct profile_sample *sample);
void profile_deaths_push(struct profile_deaths *deaths, const struct profile_death *death);

/* How many samples are numbered under `number`, which is also the index of the first that is not. */
size_t profile_samples_below(const struct profile_samples *samples, uint64_t number);

/* For estimate_basis: the samples whose live weight the cap has raised, or `least_live_sample` if heavier. */
struct estimate profile_raised(const struct profile *profile);

/* The time by which the samples numbered under `below` were born, given that of the collection that examined them. */
int64_t profile_born_by(const struct profile *profile, uint64_t below, int64_t collection_ms);

/* False for a young sample. */
bool profile_is_live(const struct profile *profile, const struct profile_sample *sample);

/* Whether a live sample is known not to be garbage that lies in the old generation. */
bool profile_is_confirmed(const struct profile *profile, const struct profile_sample *sample);

/* The most that one more live sample can weigh, since three of them must fit in what the others leave of the heap. */
double profile_room_for_untracked(const struct profile *profile);

/* The live samples summed by origin. The caller frees the array. */
struct estimate *profile_live_by_origin(const struct profile *profile);

#endif
