#include "tools/text/list_text.h"

#include "profile/util/memory.h"
#include "tools/cli/layout.h"
#include "tools/cli/table.h"
#include "tools/cli/units.h"

#include <inttypes.h>
#include <stdlib.h>

char *list_text_place(const struct jvm_info *facts)
{
    const char *space = facts->pod_namespace, *id = facts->container_id;
    if (!*facts->pod)
        return *id ? memory_format("container %.12s", id) : NULL;
    return memory_format("pod %s%s%s%s%.12s", space, *space ? "/" : "", facts->pod, *id ? ", container " : "", id);
}

static void add_place(struct table *table, const struct jvm_info *facts)
{
    char *place = list_text_place(facts);
    if (place)
        table_add_detail(table, place);
    free(place);
}

static void print_jvms(struct client_entries jvms, FILE *out)
{
    static const struct table_column columns[] = {
        {"ID", TABLE_WORD},     {"PID", TABLE_NUMBER},  {"STATE", TABLE_WORD},
        {"LIVE", TABLE_NUMBER}, {"HEAP", TABLE_NUMBER}, {"MAX", TABLE_EXTRA},
        {"JAVA", TABLE_EXTRA},  {"NAME", TABLE_NAME},   {0},
    };
    struct table *table = table_new(columns);
    for (size_t i = 0; i < jvms.count; i++) {
        const struct jvm_info *facts = &jvms.items[i]->facts;
        struct words pid = units_words("%" PRId64, facts->pid), live = units_total(jvms.items[i]->live);
        struct words used = units_size((double)facts->heap_used_bytes);
        struct words most = units_size((double)facts->heap_max_bytes);
        table_add_row(table,
                      (const char *[]){facts->id, pid.text, facts->state, facts->collection_ms > 0 ? live.text : "-",
                                       used.text, most.text, facts->java_version, facts->name});
        add_place(table, facts);
    }
    table_finish(table, out, layout_width(out));
}

static void print_incidents(struct client_entries incidents, FILE *out)
{
    static const struct table_column columns[] = {
        {"INCIDENT", TABLE_WORD}, {"PID", TABLE_NUMBER}, {"SAVED", TABLE_WORD}, {"NAME", TABLE_NAME}, {0},
    };
    struct table *table = table_new(columns);
    for (size_t i = 0; i < incidents.count; i++) {
        const struct jvm_info *facts = &incidents.items[i]->facts;
        struct words pid = units_words("%" PRId64, facts->pid), saved = units_time(facts->time_ms);
        table_add_row(table, (const char *[]){facts->id, pid.text, saved.text, facts->name});
        add_place(table, facts);
    }
    table_finish(table, out, layout_width(out));
}

void list_text_print(const struct client_list *list, FILE *out)
{
    if (list->jvms.count > 0)
        print_jvms(list->jvms, out);
    if (list->incidents.count > 0) {
        fputc('\n', out);
        print_incidents(list->incidents, out);
    }
}
