/* The numbers of a pprof or collapsed file: four for each class under each stack. */
#ifndef PROFILE_FORMATS_PPROF_ROWS_H
#define PROFILE_FORMATS_PPROF_ROWS_H

#include "profile/model/profile.h"

/* Stands where outer frames are missing. */
#define PPROF_CUT "(outer frames cut)"

/* In the order of a Go heap profile. */
enum pprof_value {
    PPROF_ALLOC_OBJECTS,
    PPROF_ALLOC_SPACE,
    PPROF_INUSE_OBJECTS,
    PPROF_INUSE_SPACE,
    PPROF_VALUES
};

struct pprof_row {
    const struct profile *profile; /* the earlier one, for an origin that only it has */
    uint32_t origin;
    int64_t values[PPROF_VALUES];
    double share; /* of the live or of the allocated bytes, whichever is more */
};

struct pprof_rows {
    struct pprof_row *items; /* the caller frees them */
    size_t count;
};

/*
 * The rows that are not all 0, by falling share. With `before`, they hold the change since then: live values may be
 * negative, and allocations never are.
 */
struct pprof_rows pprof_rows_of(const struct profile *profile, const struct profile *before);

/* A sum that stops at the ends of the range, which only a forged snapshot reaches. */
int64_t pprof_rows_sum(int64_t a, int64_t b);

#endif
