/* What the metrics say of one JVM, as plain numbers. NAN stands for one that is unknown. */
#ifndef DAEMON_METRICS_METRICS_JVM_H
#define DAEMON_METRICS_METRICS_JVM_H

#include "profile/model/profile.h"

/* Sizes are bytes, times are seconds, and growth is bytes a second. */
struct metrics_site {
    char *labels;
    double live, live_error, growth, growth_error, growing, undecided;
};

struct metrics_jvm {
    char *identity, *labels, *info_labels;
    double start_time, report_time, sampling;
    double heap_used, heap_committed, heap_max, heap_after_collection, resident;
    double live, live_error, young, allocated;
    double collections, old_collections, out_of_memory_errors;
    double gc_pauses, gc_paused, gc_pause_ratio;
    double samples, dropped_samples, evicted_samples, stackless_samples, agent_cpu, agent_memory;
    double growing_sites, growth, growth_error, until_full;
    struct metrics_site *sites; /* those that grow, fastest first, and then the largest */
    size_t site_count;
};

/* A new string: the labels that tell JVMs apart. */
char *metrics_jvm_identity(const struct jvm_info *facts);

/* `named` gives every series the labels of `identity`. */
struct metrics_jvm metrics_jvm_measure(const struct profile *profile, size_t sites_max, bool named);
void metrics_jvm_free(struct metrics_jvm *jvm);

#endif
