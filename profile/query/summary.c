#include "profile/query/summary.h"

#include "profile/model/site.h"
#include "profile/query/heap_gap.h"

#include <math.h>
#include <stdlib.h>

struct summary summary_of(const struct profile *profile)
{
    struct summary summary = {0};
    double frames = 0, untracked = 0;
    for (uint32_t i = 0; i < profile->origin_keys.count; i++) {
        const struct profile_origin *origin = &profile->origins[i];
        estimate_merge(&summary.allocated, &origin->allocated);
        untracked = fmax(untracked, origin->untracked_bytes);
        frames += (double)origin->allocated.samples * profile_stack(profile, origin->stack).depth;
    }
    if (summary.allocated.samples > 0)
        summary.mean_depth = frames / (double)summary.allocated.samples;
    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct profile_sample *sample = &profile->samples.items[i];
        estimate_add(profile_is_live(profile, sample) ? &summary.live : &summary.young, sample->size,
                     sample->live_weight);
    }
    if (untracked > 0)
        summary.live.least_sample = summary.young.least_sample = fmin(untracked, profile_room_for_untracked(profile));
    struct estimate raised = profile_raised(profile);
    summary.basis = estimate_basis(&summary.allocated, &raised);
    return summary;
}

static json_t *fact_json(const struct jvm_info *facts, const struct fact *fact)
{
    if (fact->type == FACT_TEXT)
        return json_string(jvm_info_text(facts, fact));
    int64_t value = jvm_info_number(facts, fact);
    return fact->type == FACT_FLAG ? json_boolean(value) : json_integer(value);
}

static void set_rounded(json_t *object, const char *key, double value)
{
    json_object_set_new(object, key, json_integer(estimate_round(value)));
}

static json_t *totals_json(const struct summary *summary)
{
    const struct estimate *allocated = &summary->allocated;
    json_t *totals = json_object();
    set_rounded(totals, "live_bytes", summary->live.bytes);
    set_rounded(totals, "live_bytes_error", estimate_error(&summary->live, &summary->basis));
    set_rounded(totals, "live_objects", summary->live.objects);
    set_rounded(totals, "live_samples", (double)summary->live.samples);
    set_rounded(totals, "young_bytes", summary->young.bytes);
    set_rounded(totals, "young_bytes_error", estimate_error(&summary->young, &summary->basis));
    set_rounded(totals, "young_samples", (double)summary->young.samples);
    set_rounded(totals, "alloc_bytes", allocated->bytes);
    set_rounded(totals, "alloc_bytes_error", estimate_error(allocated, allocated));
    set_rounded(totals, "alloc_objects", allocated->objects);
    set_rounded(totals, "samples", (double)allocated->samples);
    set_rounded(totals, "mean_interval_bytes", allocated->samples ? allocated->bytes / (double)allocated->samples : 0);
    json_object_set_new(totals, "mean_depth", json_real(summary->mean_depth));
    return totals;
}

/* The figure is the worst single run's; see docs/performance.md. */
double summary_sampler_bias(const struct jvm_info *facts)
{
    return strtol(facts->java_version, NULL, 10) == 11 ? 0.6 : 0;
}

/* The part of the heap that samples don't account for, and that a late agent therefore takes to be older than itself.
 */
static void set_unseen(json_t *totals, const struct jvm_info *facts, const struct summary *summary)
{
    bool collected = facts->collections > 0;
    const struct estimate *seen = collected ? &summary->live : &summary->young;
    double unseen = (double)(collected ? facts->heap_after_collection_bytes : facts->heap_used_bytes) - seen->bytes;
    set_rounded(totals, "unseen_bytes", facts->attached && unseen > 0 ? unseen : 0);
    set_rounded(totals, "unseen_bytes_error", facts->attached ? estimate_error(seen, &summary->basis) : 0);
}

json_t *summary_stack_json(const struct profile *profile, uint32_t stack)
{
    json_t *texts = json_array();
    char text[SITE_TEXT_SIZE];
    struct profile_stack frames = profile_stack(profile, stack);
    for (uint32_t i = 0; i < frames.depth; i++) {
        site_frame_text(profile, frames.frames[i], text);
        json_array_append_new(texts, json_string(text));
    }
    return texts;
}

static json_t *out_of_memory_json(const struct profile *profile)
{
    const struct jvm_info *facts = &profile->facts;
    bool known = facts->out_of_memory_origin > 0 && facts->out_of_memory_origin <= profile->origin_keys.count;
    uint32_t stack = known ? profile->origins[facts->out_of_memory_origin - 1].stack : PROFILE_EMPTY_STACK;
    char site[SITE_TEXT_SIZE];
    site_text(profile, stack, NULL, site);
    return json_pack("{s:I, s:s, s:s, s:o}", "time_ms", (json_int_t)facts->out_of_memory_ms, "message",
                     facts->out_of_memory_message, "site", site, "stack", summary_stack_json(profile, stack));
}

json_t *summary_json(const struct profile *profile)
{
    struct summary summary = summary_of(profile);
    json_t *root = json_pack("{s:{}, s:{}, s:o}", "jvm", "agent", "totals", totals_json(&summary));
    for (const struct fact *fact = fact_table; fact->name; fact++) {
        if (fact->section)
            json_object_set_new(json_object_get(root, fact->section), fact->name, fact_json(&profile->facts, fact));
    }
    set_unseen(json_object_get(root, "totals"), &profile->facts, &summary);
    coverage_set(json_object_get(root, "totals"), &profile->facts, &summary);

    if (profile->facts.out_of_memory_errors > 0)
        json_object_set_new(root, "out_of_memory", out_of_memory_json(profile));
    json_t *agent = json_object_get(root, "agent");
    double process_ns = (double)profile->facts.process_cpu_ns;
    json_object_set_new(agent, "cpu_share",
                        json_real(process_ns > 0 ? (double)profile->facts.agent_cpu_ns / process_ns : 0));
    json_object_set_new(agent, "sampler_bias", json_real(summary_sampler_bias(&profile->facts)));
    return root;
}

void summary_read_facts(const json_t *summary, struct jvm_info *facts)
{
    for (const struct fact *fact = fact_table; fact->name; fact++) {
        const json_t *value =
            fact->section ? json_object_get(json_object_get(summary, fact->section), fact->name) : NULL;
        if (fact->type != FACT_TEXT)
            jvm_info_set_number(facts, fact, json_is_true(value) ? 1 : json_integer_value(value));
        else if (json_is_string(value))
            jvm_info_set_text(facts, fact, json_string_value(value), json_string_length(value));
    }
}
