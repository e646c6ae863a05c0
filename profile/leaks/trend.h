/* What is known of one site over time, and how much it changed between two moments. Times are ms since 1970. */
#ifndef PROFILE_LEAKS_TREND_H
#define PROFILE_LEAKS_TREND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct trend_amount {
    double bytes, variance;
};

/* A sample that is still there. The sums run over it and all before it. */
struct trend_sample {
    uint64_t number;
    double birth_ms;
    struct trend_amount sum;
    double raised_variance; /* the part of the sum's that the cap on tracked samples added */
};

/* The site's live bytes among the samples numbered under `below`, which were born by `time_ms`. */
struct trend_reading {
    double time_ms;
    uint64_t below;
    struct trend_amount live;
    bool confirmed;             /* else `live` is only an upper bound */
    double largest, largest_ms; /* its largest sample, young ones included, and when that was seen */
    double age_ms, dead;        /* as in a history_cell; 0 when unknown */
};

struct trend {
    const struct trend_sample *samples; /* by number, which is the order of birth */
    size_t sample_count;
    const struct trend_reading *readings; /* by time, none after `end` */
    size_t reading_count;
    struct trend_amount dead; /* all that it allocated and no longer has; infinite when unknown */
    double start_ms;          /* when sampling began */
    double from_ms;           /* the window's start */
    struct trend_reading end; /* its end */
    double examined_ms;       /* of the last collection of any kind */
    double last_birth_ms;     /* of the newest sample that has survived one */
    double now_ms;            /* the JVM's last report */
    double idle_ms;           /* for so long it is known to have got no survivor */
};

/* How many samples were born by then. */
size_t trend_born_by(const struct trend *trend, double time_ms);

/* What is left of the allocations between two times. */
struct trend_amount trend_survivors(const struct trend *trend, double from_ms, double to_ms);

/* The second longest time between two births of the survivors since then: what a rhythm of bursts has. */
double trend_usual_pause_ms(const struct trend *trend, double from_ms);

/* The bytes of a reading that have died since. */
double trend_lost(const struct trend *trend, const struct trend_reading *reading);

/* From a reading to the end. Samples that are in both add no variance. */
struct trend_amount trend_change(const struct trend *trend, const struct trend_reading *from);

/*
 * The best reading within `slack_ms` of a time: the survivors' own ages if next to nothing has died, else a confirmed
 * one, else any. Failing that, it is the ages with the most that may have died.
 */
struct trend_reading trend_reading_near(const struct trend *trend, double time_ms, double slack_ms);

/* Ends a trend at its last confirmed reading that was taken by then. False, and no change, if there is none. */
bool trend_cut(struct trend *trend, double time_ms);

#endif
