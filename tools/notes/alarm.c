#include "tools/notes/alarm.h"

#include "profile/leaks/pressure.h"
#include "profile/util/memory.h"
#include "tools/notes/path_words.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static struct pressure pressure_in(const struct summary *summary)
{
    return pressure_of(&summary->facts, (double)summary->live.bytes + (double)summary->live.error);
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

static char *say_all(const struct summary *summary)
{
    const struct jvm_info *facts = &summary->facts;
    char *state = say_state(facts, pressure_in(summary));
    char *pauses = facts->gc_pauses == 0
                       ? memory_format("%s", "")
                       : memory_format("GC pauses took %s of the last 10 s, and ", alarm_pause_share(facts).text);
    bool collected = jvm_info_is_examined(facts);
    char *text = memory_format(
        "%s%s%s %s of %s in use", state, pauses,
        jvm_info_is_by_census(facts) ? "a census found"
        : collected                  ? "the last collection left"
                                     : "the heap had",
        units_size((double)(collected ? facts->heap_after_collection_bytes : facts->heap_used_bytes)).text,
        units_size((double)facts->heap_max_bytes).text);
    free(state);
    free(pauses);
    return text;
}

struct words alarm_pause_share(const struct jvm_info *facts)
{
    double permille = (double)facts->gc_pause_permille;
    return permille > 0 ? units_share(fmin(permille, 1000), 1000) : (struct words){"<1%"};
}

bool alarm_is_raised(const struct summary *summary)
{
    return pressure_in(summary).state != PRESSURE_NONE;
}

char *alarm_holder(const struct summary *summary)
{
    const struct census_ending *ending = &summary->ending;
    if (ending->brief.count == 0)
        return NULL;
    double lead_ms = (double)summary->facts.out_of_memory_ms - (double)ending->time_ms;
    struct words when = units_words("at %s", units_time(ending->time_ms).text);
    if (summary->facts.out_of_memory_errors > 0)
        when = units_words("%s %s the %serror", units_duration(fabs(lead_ms)).text, lead_ms < 0 ? "after" : "before",
                           summary->facts.out_of_memory_errors > 1 ? "last " : "");
    char *path = path_words_line(&(struct census_path){.links = ending->brief, .holder = ending->holder},
                                 path_words_form(PATH_WORDS_USUAL_WIDTH));
    char *text = memory_format("In a census %s, %s of the reachable heap (%s) was held by %s.", when.text,
                               units_share((double)ending->bytes, (double)ending->census_bytes).text,
                               units_size((double)ending->bytes).text, path);
    free(path);
    return text;
}

char *alarm_of_jvm(const struct summary *summary)
{
    if (!alarm_is_raised(summary))
        return NULL;
    char *rest = say_all(summary), *holder = alarm_holder(summary);
    char *text = memory_format("The JVM %s.%s%s", rest, holder ? " " : "", holder ? holder : "");
    free(rest);
    free(holder);
    return text;
}

char *alarm_of_fleet(const struct fleet *fleet)
{
    const struct fleet_part *worst = NULL;
    enum pressure_state most = PRESSURE_NONE;
    size_t count = 0;
    for (const struct fleet_part *part = fleet->parts; part < fleet->parts + fleet->count; part++) {
        enum pressure_state state = pressure_in(part->summary).state;
        count += state != PRESSURE_NONE;
        if (state > most) {
            most = state;
            worst = part;
        }
    }
    if (!worst)
        return NULL;
    char *rest = say_all(worst->summary);
    char *text = count == 1 ? memory_format("The JVM %s %s.", worst->target, rest)
                            : memory_format("%zu of the %zu JVMs are short of memory. The JVM %s %s.", count,
                                            fleet->count, worst->target, rest);
    free(rest);
    return text;
}
