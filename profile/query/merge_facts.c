#include "profile/query/merge_facts.h"

#include <string.h>

enum rule {
    RULE_SHARED,
    RULE_SUM,
    RULE_MOST,
    RULE_EARLIEST, /* of those that are not 0 */
};

#define RULE(field, kind) [offsetof(struct jvm_info, field) / sizeof(int64_t)] = RULE_##kind

static const enum rule rules[sizeof(struct jvm_info) / sizeof(int64_t)] = {
    RULE(attached, MOST),
    RULE(settled, MOST),
    RULE(start_ms, EARLIEST),
    RULE(time_ms, MOST),
    RULE(interval, MOST),
    RULE(jvm_interval, MOST),
    RULE(heap_used_bytes, SUM),
    RULE(heap_committed_bytes, SUM),
    RULE(heap_max_bytes, SUM),
    RULE(heap_after_collection_bytes, SUM),
    RULE(collections, SUM),
    RULE(collection_ms, MOST),
    RULE(old_collections, SUM),
    RULE(old_collection_ms, MOST),
    RULE(resident_bytes, SUM),
    RULE(gc_pauses, SUM),
    RULE(gc_pause_ms, SUM),
    RULE(gc_pause_permille, MOST),
    RULE(totals_since_ms, EARLIEST),
    RULE(collected_samples, SUM),
    RULE(dropped_samples, SUM),
    RULE(gap_start_ms, EARLIEST),
    RULE(gap_end_ms, MOST),
    RULE(gap_samples, SUM),
    RULE(out_of_memory_errors, SUM),
    RULE(out_of_memory_ms, MOST),
    RULE(peak_unexamined_bytes, SUM),
    RULE(evicted_samples, SUM),
    RULE(stackless_samples, SUM),
    RULE(folded_samples, SUM),
    RULE(agent_cpu_ns, SUM),
    RULE(process_cpu_ns, SUM),
    RULE(agent_bytes, SUM),
};

static int64_t combine(enum rule rule, int64_t a, int64_t b)
{
    if (rule == RULE_SUM)
        return a > INT64_MAX - b ? INT64_MAX : a + b;
    if (rule == RULE_MOST)
        return a > b ? a : b;
    if (rule == RULE_EARLIEST)
        return a == 0 || (b != 0 && b < a) ? b : a;
    return a == b ? a : 0;
}

void merge_facts(struct jvm_info *sum, const struct jvm_info *part, bool first)
{
    const struct jvm_info before = first ? *part : *sum;
    *sum = before;
    for (const struct fact *fact = fact_table; !first && fact->name; fact++) {
        if (fact->type != FACT_TEXT)
            jvm_info_set_number(sum, fact,
                                combine(rules[fact->offset / sizeof(int64_t)], jvm_info_number(sum, fact),
                                        jvm_info_number(part, fact)));
        else if (strcmp(jvm_info_text(sum, fact), jvm_info_text(part, fact)) != 0)
            jvm_info_set_text(sum, fact, "", 0);
    }
    const struct jvm_info *failed_last = part->out_of_memory_ms > before.out_of_memory_ms ? part : &before;
    sum->out_of_memory_origin = failed_last->out_of_memory_origin;
    memcpy(sum->out_of_memory_message, failed_last->out_of_memory_message, FACT_TEXT_SIZE);
    /* These are one JVM's, even where they happen to be equal. */
    sum->id[0] = sum->agent_id[0] = sum->incident_of[0] = 0;
    sum->pid = sum->confirmed_below = 0;
}
