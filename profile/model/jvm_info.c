#include "profile/model/jvm_info.h"

#include "profile/util/text.h"

#include <string.h>

#define FACT(field, kind, json_object)                                                                                 \
    {                                                                                                                  \
        .name = #field, .type = (kind), .section = (json_object), .offset = offsetof(struct jvm_info, field)           \
    }

const struct fact fact_table[] = {
    FACT(id, FACT_TEXT, "jvm"),
    FACT(pid, FACT_NUMBER, "jvm"),
    FACT(name, FACT_TEXT, "jvm"),
    FACT(java_version, FACT_TEXT, "jvm"),
    FACT(state, FACT_TEXT, "jvm"),
    FACT(incident_of, FACT_TEXT, "jvm"),
    FACT(java_vendor, FACT_TEXT, "jvm"),
    FACT(vm_name, FACT_TEXT, "jvm"),
    FACT(os_name, FACT_TEXT, "jvm"),
    FACT(os_version, FACT_TEXT, "jvm"),
    FACT(os_arch, FACT_TEXT, "jvm"),
    FACT(uid, FACT_NUMBER, "jvm"),
    FACT(attached, FACT_FLAG, "jvm"),
    FACT(start_ms, FACT_NUMBER, "jvm"),
    FACT(time_ms, FACT_NUMBER, "jvm"),
    FACT(peak, FACT_FLAG, "jvm"),
    FACT(settled, FACT_FLAG, "jvm"),
    FACT(sampling, FACT_FLAG, "agent"),
    FACT(interval, FACT_NUMBER, "agent"),
    FACT(jvm_interval, FACT_NUMBER, "agent"),
    FACT(rate, FACT_NUMBER, "agent"),
    FACT(depth, FACT_NUMBER, "agent"),
    FACT(agent_cpu_ns, FACT_NUMBER, "agent"),
    FACT(process_cpu_ns, FACT_NUMBER, "agent"),
    FACT(agent_bytes, FACT_NUMBER, "agent"),
    FACT(heap_used_bytes, FACT_NUMBER, "totals"),
    FACT(heap_committed_bytes, FACT_NUMBER, "totals"),
    FACT(heap_max_bytes, FACT_NUMBER, "totals"),
    FACT(heap_after_collection_bytes, FACT_NUMBER, "totals"),
    FACT(collections, FACT_NUMBER, "totals"),
    FACT(collection_ms, FACT_NUMBER, "totals"),
    FACT(old_collections, FACT_NUMBER, "totals"),
    FACT(old_collection_ms, FACT_NUMBER, "totals"),
    FACT(resident_bytes, FACT_NUMBER, "totals"),
    FACT(gc_pauses, FACT_NUMBER, "totals"),
    FACT(gc_pause_ms, FACT_NUMBER, "totals"),
    FACT(gc_pause_permille, FACT_NUMBER, "totals"),
    FACT(totals_since_ms, FACT_NUMBER, "totals"),
    FACT(collected_samples, FACT_NUMBER, "totals"),
    FACT(dropped_samples, FACT_NUMBER, "totals"),
    FACT(gap_start_ms, FACT_NUMBER, "totals"),
    FACT(gap_end_ms, FACT_NUMBER, "totals"),
    FACT(gap_samples, FACT_NUMBER, "totals"),
    FACT(evicted_samples, FACT_NUMBER, "totals"),
    FACT(stackless_samples, FACT_NUMBER, "totals"),
    FACT(peak_unexamined_bytes, FACT_NUMBER, "totals"),
    FACT(folded_samples, FACT_NUMBER, NULL),
    FACT(agent_id, FACT_TEXT, NULL),
    FACT(out_of_memory_errors, FACT_NUMBER, "totals"),
    FACT(out_of_memory_ms, FACT_NUMBER, NULL),
    FACT(out_of_memory_origin, FACT_NUMBER, NULL),
    FACT(out_of_memory_message, FACT_TEXT, NULL),
    FACT(examined_below, FACT_NUMBER, NULL),
    FACT(confirmed_below, FACT_NUMBER, NULL),
    FACT(last_number, FACT_NUMBER, NULL),
    {0},
};

const char *jvm_info_text(const struct jvm_info *facts, const struct fact *fact)
{
    return (const char *)facts + fact->offset;
}

int64_t jvm_info_number(const struct jvm_info *facts, const struct fact *fact)
{
    int64_t value = 0;
    memcpy(&value, (const char *)facts + fact->offset, sizeof value);
    return value;
}

void jvm_info_set_text(struct jvm_info *facts, const struct fact *fact, const char *bytes, size_t length)
{
    text_clean((char *)facts + fact->offset, FACT_TEXT_SIZE, bytes, length);
}

void jvm_info_set_number(struct jvm_info *facts, const struct fact *fact, int64_t value)
{
    memcpy((char *)facts + fact->offset, &value, sizeof value);
}

bool jvm_info_is_running(const struct jvm_info *facts)
{
    return strcmp(facts->state, FACT_RUNNING) == 0 && !*facts->incident_of;
}

bool jvm_info_has_live(const struct jvm_info *facts)
{
    return facts->collections > 0 || facts->settled || facts->peak_unexamined_bytes > 0;
}

int64_t jvm_info_aged_at(const struct jvm_info *facts)
{
    return facts->peak ? facts->time_ms : facts->collection_ms;
}
