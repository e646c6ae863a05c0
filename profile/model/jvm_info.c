#include "profile/model/jvm_info.h"

#include "profile/util/estimate.h"
#include "profile/util/text.h"

#include <string.h>

enum {
    NO_PEAK = -1,
    NO_GAUGE = -1,
};

#define ENTRY(name, type, section, merge, peak, gauge)                                                                 \
    {#name, section, FACT_##type, FACT_##merge, peak, gauge, offsetof(struct jvm_info, name)},

const struct fact fact_table[] = {JVM_INFO_FACTS(ENTRY){0}};

#define CHECK(name, type, section, merge, peak, gauge)                                                                 \
    _Static_assert(FACT_##type != FACT_TEXT || (FACT_##merge < FACT_SUM && (peak) < 0 && (gauge) < 0),                 \
                   #name " is a text, and is treated as a number");

JVM_INFO_FACTS(CHECK)

/* Bits that give the same when they are added as when they are ORed are all different. */
#define BIT(index) (UINT64_C(1) << ((index) + 1) >> 1)
#define PEAK_ADD(name, type, section, merge, peak, gauge) BIT(peak) +
#define PEAK_OR(name, type, section, merge, peak, gauge) BIT(peak) |
#define GAUGE_ADD(name, type, section, merge, peak, gauge) BIT(gauge) +
#define GAUGE_OR(name, type, section, merge, peak, gauge) BIT(gauge) |
#define EACH_ONCE(ADD, OR, count)                                                                                      \
    ((JVM_INFO_FACTS(ADD) 0) == BIT(count) - 1 && (JVM_INFO_FACTS(OR) 0) == BIT(count) - 1)

_Static_assert(EACH_ONCE(PEAK_ADD, PEAK_OR, JVM_INFO_PEAK_FACTS), "each place in a peak needs exactly one fact");
_Static_assert(EACH_ONCE(GAUGE_ADD, GAUGE_OR, WIRE_GAUGES), "each gauge must feed exactly one fact");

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

static void take_number(struct jvm_info *facts, const struct fact *fact, int64_t value)
{
    jvm_info_set_number(facts, fact, fact->type == FACT_FLAG ? value != 0 : value);
}

void jvm_info_take_gauges(struct jvm_info *facts, const uint64_t gauges[WIRE_GAUGES])
{
    for (const struct fact *fact = fact_table; fact->name; fact++) {
        if (fact->gauge != NO_GAUGE)
            take_number(facts, fact, (int64_t)gauges[fact->gauge]);
    }
    /* The agent's clock starts when it is loaded, and it does not know what the daemon has pruned. */
    facts->time_ms += facts->start_ms;
    facts->memory_ms += facts->memory_ms > 0 ? facts->start_ms : 0;
    facts->stackless_samples = estimate_round((double)facts->stackless_samples + (double)facts->folded_samples);
}

void jvm_info_to_peak(const struct jvm_info *facts, int64_t kept[JVM_INFO_PEAK_FACTS])
{
    for (const struct fact *fact = fact_table; fact->name; fact++) {
        if (fact->peak != NO_PEAK)
            kept[fact->peak] = jvm_info_number(facts, fact);
    }
}

void jvm_info_from_peak(struct jvm_info *facts, const int64_t kept[JVM_INFO_PEAK_FACTS])
{
    for (const struct fact *fact = fact_table; fact->name; fact++) {
        if (fact->peak != NO_PEAK)
            take_number(facts, fact, kept[fact->peak]);
    }
}

static void copy_fact(struct jvm_info *to, const struct jvm_info *from, const struct fact *fact)
{
    size_t size = fact->type == FACT_TEXT ? FACT_TEXT_SIZE : sizeof(int64_t);
    memcpy((char *)to + fact->offset, (const char *)from + fact->offset, size);
}

static bool is_shared(const struct jvm_info *a, const struct jvm_info *b, const struct fact *fact)
{
    if (fact->type == FACT_TEXT)
        return strcmp(jvm_info_text(a, fact), jvm_info_text(b, fact)) == 0;
    return jvm_info_number(a, fact) == jvm_info_number(b, fact);
}

static int64_t combine(enum fact_merge rule, int64_t a, int64_t b)
{
    if (rule == FACT_SUM)
        return a > INT64_MAX - b ? INT64_MAX : a + b;
    if (rule == FACT_MOST)
        return a > b ? a : b;
    return a == 0 || (b != 0 && b < a) ? b : a;
}

void jvm_info_merge(struct jvm_info *sum, const struct jvm_info *part, bool first)
{
    static const struct jvm_info none;
    bool failed_last = part->out_of_memory_ms > sum->out_of_memory_ms;
    for (const struct fact *fact = fact_table; fact->name; fact++) {
        if (fact->merge == FACT_OWN || (!first && fact->merge == FACT_SHARED && !is_shared(sum, part, fact)))
            copy_fact(sum, &none, fact);
        else if (first || (fact->merge == FACT_LAST_ERROR && failed_last))
            copy_fact(sum, part, fact);
        else if (fact->merge >= FACT_SUM)
            jvm_info_set_number(sum, fact,
                                combine(fact->merge, jvm_info_number(sum, fact), jvm_info_number(part, fact)));
    }
}

bool jvm_info_is_running(const struct jvm_info *facts)
{
    return strcmp(facts->state, FACT_RUNNING) == 0 && !*facts->incident_of;
}

/* A peak has its own `collection_ms`, and may be older than the first census. */
bool jvm_info_is_examined(const struct jvm_info *facts)
{
    return facts->collections > 0 || (facts->census_ms > 0 && facts->collection_ms > 0);
}

bool jvm_info_is_by_census(const struct jvm_info *facts)
{
    return facts->census_ms > 0 && facts->census_ms == facts->collection_ms;
}

bool jvm_info_has_live(const struct jvm_info *facts)
{
    return jvm_info_is_examined(facts) || facts->settled || facts->peak_unexamined_bytes > 0;
}

int64_t jvm_info_aged_at(const struct jvm_info *facts)
{
    return facts->peak ? facts->time_ms : facts->collection_ms;
}
