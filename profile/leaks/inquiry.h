/* Decides of each suspect whether it grows. docs/verdicts.md has the rules. */
#ifndef PROFILE_LEAKS_INQUIRY_H
#define PROFILE_LEAKS_INQUIRY_H

#include "profile/leaks/judge.h"
#include "profile/leaks/series.h"
#include "profile/leaks/suspects.h"

struct inquiry_case {
    bool grows, confirmed;
    bool drains;          /* its objects die in the end */
    struct growth growth; /* also of one that has stopped */
    double stopped_ms;    /* else 0 */
    uint32_t array_origin;

    bool refuted;  /* by the censuses */
    bool doubtful; /* its samples could be those of a cache as well as of a leak */
    struct leaks_row *main_row;
    double main_share; /* of that row's live bytes */
    double row_bytes;  /* the later survivors of the growing rows that are put down to it */
};

struct inquiry {
    struct judge *judge;
    struct census_holders holders;
    struct suspects suspects;
    struct inquiry_case *cases; /* by suspect */
    struct leaks_row **row_of;  /* by a site's number in the judge's evidence; may be NULL */
    bool filtered;
};

/* The arguments are those of findings_find. */
void inquiry_hold(struct inquiry *inquiry, struct judge *judge, struct leaks_row *rows, size_t row_count,
                  const bool *kept);
void inquiry_close(struct inquiry *inquiry);

/* Whether the latest census shows the heap as it is now. */
bool inquiry_has_fresh_census(const struct inquiry *inquiry);

/* As in struct findings. */
int64_t inquiry_census_after_ms(const struct inquiry *inquiry);

#endif
