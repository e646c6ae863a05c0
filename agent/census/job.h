/* What a census is given, and how it ends. */
#ifndef AGENT_CENSUS_JOB_H
#define AGENT_CENSUS_JOB_H

#include "agent/census/heap.h"
#include "wire/records.h"

struct census_sample {
    uint64_t number;
    uintptr_t object; /* 0 if it is dead. The walk only compares it, and never reads there */
    bool asked;       /* its further holders are wanted too */
};

struct census_job {
    const struct heap *heap;
    uint64_t heap_used;                  /* about; it scales the walk's tables */
    const struct census_sample *samples; /* by rising number */
    size_t sample_count;
    bool one_pass; /* no retained sizes and no further holders, which saves half the time or more */

    /* Unless NULL, it is told the memory of each reachable direct buffer. */
    void (*meet_buffer)(void *context, uintptr_t address);
    /* Called after every few thousand objects. False ends the walk. */
    bool (*go_on)(void *context);
    /* Gets the CLASS, NODE, ROW, LOADERS and PLACE records, once the heap is no longer needed. False ends it too. */
    bool (*emit)(void *context, const struct wire_record *record);
    void *context;
};

enum census_outcome {
    CENSUS_DONE,
    CENSUS_STOPPED, /* by one of the two functions */
    CENSUS_NO_MEMORY,
};

#endif
