/* The metrics that come from judging one JVM: its findings, its sites and their sums. */
#ifndef DAEMON_METRICS_METRICS_LEAKS_H
#define DAEMON_METRICS_METRICS_LEAKS_H

#include "profile/model/profile.h"

/* A site or a finding. Sizes are bytes, times are seconds, and growth is bytes a second. NAN is what is unknown. */
struct metrics_row {
    char *labels;
    double live, live_error, growth, growth_error, growing, undecided, until_limit;
};

struct metrics_rows {
    struct metrics_row *items;
    size_t count;
};

struct metrics_leaks {
    double confirmed_findings, growing_sites, growth, growth_error, until_full;
    struct metrics_rows findings; /* those that grow, the most urgent first */
    struct metrics_rows sites;    /* the findings' lines, the other growing ones, and then the largest */
};

/* Each of the two lists has at most `rows_max`, whose labels start with `labels`. */
struct metrics_leaks metrics_leaks_measure(const struct profile *profile, const char *labels, size_t rows_max);
void metrics_leaks_free(struct metrics_leaks *leaks);

#endif
