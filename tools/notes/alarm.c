#include "tools/notes/alarm.h"

#include "profile/query/summary.h"
#include "profile/util/memory.h"
#include "tools/cli/layout.h"
#include "tools/client/client.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static struct jvm_info facts_of(const json_t *summary)
{
    struct summary *parsed = summary_parse(summary);
    struct jvm_info facts = parsed->facts;
    summary_free(parsed);
    return facts;
}

static struct pressure pressure_in(const json_t *summary)
{
    const json_t *totals = json_object_get(summary, "totals");
    struct jvm_info facts = facts_of(summary);
    return pressure_of(&facts,
                       (double)client_number(totals, "live_bytes") + (double)client_number(totals, "live_bytes_error"));
}

/* Each of these three reads on after "The JVM". */
static char *say_errors(const struct jvm_info *facts, struct pressure pressure)
{
    const char *state = pressure.heap_is_full && jvm_info_is_running(facts) ? "is" : "ran";
    struct words when = units_time(facts->out_of_memory_ms);
    if (facts->out_of_memory_errors == 1)
        return memory_format("%s out of memory: an OutOfMemoryError (%s) at %s; ", state, facts->out_of_memory_message,
                             when.text);
    return memory_format("%s out of memory: %" PRId64 " OutOfMemoryErrors, the last (%s) at %s; ", state,
                         facts->out_of_memory_errors, facts->out_of_memory_message, when.text);
}

static char *say_state(const struct jvm_info *facts, struct pressure pressure)
{
    if (pressure.state == PRESSURE_OUT_OF_MEMORY)
        return say_errors(facts, pressure);
    return memory_format("%s %s: ", jvm_info_is_running(facts) ? "is" : "was",
                         pressure.state == PRESSURE_THRASHING ? "doing little but collect garbage"
                                                              : "nearly out of memory");
}

static char *say_all(const struct jvm_info *facts, struct pressure pressure)
{
    char *state = say_state(facts, pressure);
    char *pauses = facts->gc_pauses == 0
                       ? memory_format("%s", "")
                       : memory_format("GC pauses took %s of the last 10 s, and ",
                                       alarm_pause_share((double)facts->gc_pause_permille, 1000).text);
    bool collected = facts->collections > 0;
    char *text = memory_format(
        "%s%s%s %s of %s in use", state, pauses, collected ? "the last collection left" : "the heap had",
        units_size((double)(collected ? facts->heap_after_collection_bytes : facts->heap_used_bytes)).text,
        units_size((double)facts->heap_max_bytes).text);
    free(state);
    free(pauses);
    return text;
}

struct words alarm_pause_share(double paused, double all)
{
    return paused > 0 ? units_share(fmin(paused, all), all) : (struct words){"<1%"};
}

char *alarm_sentence(const struct jvm_info *facts, struct pressure pressure)
{
    if (pressure.state == PRESSURE_NONE)
        return NULL;
    char *rest = say_all(facts, pressure), *text = memory_format("The JVM %s.", rest);
    free(rest);
    return text;
}

char *alarm_of_parts(const json_t *parts)
{
    const json_t *worst = NULL;
    struct pressure most = {PRESSURE_NONE, false};
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(parts); i++) {
        struct pressure pressure = pressure_in(json_array_get(parts, i));
        count += pressure.state != PRESSURE_NONE;
        if (pressure.state > most.state) {
            most = pressure;
            worst = json_array_get(parts, i);
        }
    }
    if (!worst)
        return NULL;
    struct jvm_info facts = facts_of(worst);
    char *rest = say_all(&facts, most);
    char *text = count == 1 ? memory_format("The JVM %s %s.", client_text(worst, "target"), rest)
                            : memory_format("%zu of the %zu JVMs are short of memory. The JVM %s %s.", count,
                                            json_array_size(parts), client_text(worst, "target"), rest);
    free(rest);
    return text;
}

void alarm_print(const json_t *summary, FILE *out)
{
    const json_t *parts = json_object_get(summary, "parts");
    struct jvm_info facts = facts_of(summary);
    char *text = parts ? alarm_of_parts(parts) : alarm_sentence(&facts, pressure_in(summary));
    if (text)
        layout_paragraph(out, 0, "%s", text);
    free(text);
}
