/* A JVM with two generations and sites of known habits, played into a store as its agent would report it. */
#ifndef TESTS_SIMULATED_JVM_H
#define TESTS_SIMULATED_JVM_H

#include "daemon/store/store.h"

#define MEGABYTE 1e6

enum {
    SIMULATED_START_MS = 1000000
};

/* Times are seconds from the JVM's start. A field that is 0 has no effect. */
struct habit {
    const char *method; /* of the class Sim. Habits may share one */
    double from_s, until_s;
    double rate;            /* bytes a second */
    double burst_every_s;   /* a period's bytes come in its first tenth */
    double life_s;          /* else its objects live for ever */
    double life_growth;     /* seconds more of life for each second that passes, as in a queue that backs up */
    double life_max_s;      /* where that ends, as in a queue that has reached its bound */
    double life_period_s;   /* it grows for half of this and then falls, as in a queue that rises and drains */
    const char *caller;     /* a second frame */
    const char *holder;     /* the static field that a census finds its objects in; else "Sim.OTHER" */
    double release_every_s; /* all its objects die at once */
    double object_size;     /* else 1 KiB */
    double array_growth;    /* one array, copied into one so many times as large whenever `rate` has filled it */
    int copies;             /* so many sites with this habit, each on its own line */
    bool random_life;       /* exponential, with `life_s` as its mean */
};

struct simulation {
    uint64_t seed;
    double seconds;
    double young_every_s, old_every_s;
    double census_s[CENSUSES_MAX]; /* each also finds the dead samples, as an old collection does */
    double attach_s;
    bool collect_at_end;        /* as --gc does */
    bool late_daemon;           /* no history, and totals with a gap */
    bool out_of_memory;         /* it has thrown an OutOfMemoryError */
    int64_t pause_permille;     /* as the agent reports it */
    double outside_rate;        /* bytes a second that the process grows beside its heap */
    const struct habit *habits; /* ends with a NULL method */
};

/* The caller frees the store. */
struct store *simulate(struct simulation simulation);

#endif
