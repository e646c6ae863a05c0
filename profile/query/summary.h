/*
 * A JVM without its samples: its facts, its totals and its last OutOfMemoryError. It heads every view, answers
 * `status`, and stands for an ended JVM in the daemon. It points into no profile.
 */
#ifndef PROFILE_QUERY_SUMMARY_H
#define PROFILE_QUERY_SUMMARY_H

#include "profile/census/census_ending.h"
#include "profile/model/profile.h"
#include "profile/query/heap_gap.h"
#include "profile/util/string_list.h"

#include <jansson.h>

/* An estimate, rounded, with its error. */
struct summary_total {
    int64_t bytes, error, samples;
};

struct summary {
    struct jvm_info facts; /* in a parsed summary, those that JSON does not have are 0 */
    struct summary_total live, young, allocated;
    struct summary_total sampled; /* live and young together */
    int64_t live_objects, allocated_objects;
    int64_t unseen_bytes, unseen_error; /* after an attach, what the samples don't account for and so is older */
    struct heap_gap gap;
    int64_t mean_interval_bytes;
    double mean_depth;
    double sampler_bias; /* how far a site may be off beyond its stated error, as a share of it */
    /* Where the last OutOfMemoryError was thrown; `facts` has the rest of it. Zeroed if there has been none. */
    struct {
        char *site;
        struct string_list stack;
    } out_of_memory;
    struct census_ending ending;
};

/* Never NULL. */
struct summary *summary_of(const struct profile *profile);

/* Takes NULL. */
void summary_free(struct summary *summary);

/* A stack's frames in words, innermost first. The caller clears them. */
struct string_list summary_stack(const struct profile *profile, uint32_t stack);

/* The agent's share of the process's CPU time. */
double summary_cpu_share(const struct summary *summary);

/* A new object with "jvm", "agent" and "totals", and "out_of_memory" and "heaviest_holder" where it has those. */
json_t *summary_json(const struct summary *summary);

/* The same with "jvm" and "totals" alone. */
json_t *summary_brief_json(const struct summary *summary);

/*
 * Reads what summary_json made, in this version or an earlier one: a figure that is missing reads as 0. It also takes
 * the "agent_id" that the daemon's state folder adds. Returns NULL for anything that is no summary, and for NULL.
 */
struct summary *summary_parse(const json_t *json);

/* The same two for an entry in a list of JVMs, which is one object with the keys of "jvm" and "totals". */
json_t *summary_entry_json(const struct summary *summary);
struct summary *summary_parse_entry(const json_t *entry);

#endif
