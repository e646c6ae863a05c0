/*
 * The profile at the heap's highest point. Used heap is no guide to that, since garbage fills it before every
 * collection. So there are two candidates: the most live bytes, and the most live bytes together with *bursts*, which
 * are the young bytes of origins that have done little else than allocate them. docs/peaks.md gives the rule.
 *
 * A peak's samples are not copied. They are those of the profile up to its last number, and those that have died since.
 */
#ifndef PROFILE_MODEL_PEAK_H
#define PROFILE_MODEL_PEAK_H

#include "profile/model/profile.h"

#define PEAK_CLEARLY 1.03 /* a new high is this many times the last */

enum {
    PEAK_FACTS = 16
};

struct peak_total {
    uint32_t origin; /* several totals may have the same, after pruning */
    struct estimate allocated;
    double held_bytes;  /* live and young */
    double burst_bytes; /* the young ones, if they looked like a burst */
};

struct peak {
    int64_t facts[PEAK_FACTS]; /* those that change with time, in the order of the file */
    double live_bytes;
    struct profile_samples gone; /* in no order */
    struct peak_total *totals;
    size_t total_count, total_capacity;
    struct profile_deaths recent, frequent;
    struct estimate collected;
};

/* Has the profile's present facts and garbage, and no totals yet. */
struct peak *peak_new(const struct profile *profile);

/* Takes NULL. */
void peak_free(struct peak *peak);

void peak_add_total(struct peak *peak, const struct peak_total *total);

/* Whether a sample had been taken by the time of the peak. */
bool peak_holds(const struct peak *peak, const struct profile_sample *sample);

/* Whether an origin that held so much was no churn, judging by all that it has allocated until now. */
bool peak_is_burst(const struct profile *profile, uint32_t origin, double held_bytes);

/* Its live bytes, and those of its bursts that have not turned out to be churn. 0 for NULL. */
double peak_height(const struct profile *profile, const struct peak *peak);

/* The memory that it holds. 0 for NULL. */
size_t peak_measure(const struct peak *peak);

/* Turns the profile into what it was at its peak, with no history. Returns false, and changes nothing, if it has none.
 */
bool peak_recall(struct profile *profile);

/* Frees the profile's peaks. */
void peak_clear(struct profile *profile);

#endif
