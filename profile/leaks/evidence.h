/* Gathers each site's samples and history from a profile, as the trends that the verdicts rest on. */
#ifndef PROFILE_LEAKS_EVIDENCE_H
#define PROFILE_LEAKS_EVIDENCE_H

#include "profile/leaks/trend.h"
#include "profile/model/site_index.h"
#include "profile/query/group.h"

struct evidence {
    const struct profile *profile;
    struct site_index index;
    size_t *starts;                 /* by a site's number: where its samples start; then one more for the end */
    struct trend_sample *samples;   /* live and young */
    uint32_t *origins;              /* of those */
    struct trend_reading *readings; /* NULL when only some origins are kept */
};

/* Up to when a trend goes. */
enum evidence_end {
    EVIDENCE_CONFIRMED, /* the last collection of the old generation */
    EVIDENCE_APPARENT,  /* the last collection of any kind; with none, the young samples count */
};

/* `kept` is NULL, or a flag for each origin. The history is of whole sites, so trends of a part have no readings. */
void evidence_gather(struct evidence *evidence, const struct profile *profile, const bool *kept);
void evidence_free(struct evidence *evidence);

/* The trend of a row of GROUP_BY_SITE with no `app`. Its readings are valid until the next call. */
struct trend evidence_trend(struct evidence *evidence, const struct group_row *row, enum evidence_end end,
                            double from_ms);

/* The origin of the row that has most left of what it allocated since then. */
uint32_t evidence_heaviest_since(struct evidence *evidence, const struct group_row *row, double since_ms);

/* The steps of evidence_trend, for trends of other sets of samples. */

/* A sample with the sums of those before it, which may be NULL. */
struct trend_sample evidence_sample(const struct trend_sample *before, const struct heap_sample *sample);

/* Sets the times and the end of a trend that has its samples. */
void evidence_span(struct trend *trend, const struct profile *profile, enum evidence_end end, double from_ms);

/* The totals tell what has died only if they have missed nothing. */
bool evidence_knows_deaths(const struct jvm_info *facts);

#endif
