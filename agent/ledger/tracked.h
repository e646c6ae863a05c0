/* The samples whose objects the agent watches, and how their number is kept under a cap without bias. */
#ifndef AGENT_LEDGER_TRACKED_H
#define AGENT_LEDGER_TRACKED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct tracked {
    void *object; /* the tracker's handle */
    uint64_t number, size, time_ms;
    uint32_t stack, class_name, thread; /* slots that it holds in the dictionary */
    int32_t length;
    uint32_t collections;
    float weight, live_weight;
    uint16_t site; /* for thinning */
    bool lingers;  /* and has not been through a collection of the old generation; see lingering.h */
};

/* The table holds this many more than `cap`, to give the thread that evicts time to act. */
size_t tracked_headroom(size_t cap);

/* The probability that a new sample is tracked. It falls to 0 through the headroom, so the table never overflows. */
double tracked_admission(size_t count, size_t cap);

/*
 * The number of bytes such that, if every sample that stands for less is kept with the probability of its share of
 * them, `wanted` samples are expected to stay. Evicting the lightest first adds the least variance, and spares the old
 * samples from being halved again and again.
 */
double tracked_threshold(const struct tracked *samples, size_t count, size_t wanted);

/* The sample's live weight after that rule, given a `draw` from [0, 1). 0 evicts it. */
float tracked_reweigh(const struct tracked *sample, double threshold, double draw);

#endif
