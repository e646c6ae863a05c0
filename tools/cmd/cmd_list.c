#include "tools/cli/command.h"
#include "tools/client/client.h"
#include "tools/view/ranking.h"

#include <inttypes.h>
#include <unistd.h>

static void print_table(const json_t *jvms)
{
    static const struct table_column columns[] = {
        {"ID", TABLE_WORD},     {"PID", TABLE_NUMBER},  {"STATE", TABLE_WORD},
        {"LIVE", TABLE_NUMBER}, {"HEAP", TABLE_NUMBER}, {"MAX", TABLE_EXTRA},
        {"JAVA", TABLE_EXTRA},  {"NAME", TABLE_NAME},   {0},
    };
    struct table *table = table_new(columns);
    for (size_t i = 0; i < json_array_size(jvms); i++) {
        const json_t *jvm = json_array_get(jvms, i);
        struct words pid, live = view_total(jvm, "live", "live_samples");
        struct words used = units_size((double)client_number(jvm, "heap_used_bytes"));
        struct words most = units_size((double)client_number(jvm, "heap_max_bytes"));
        snprintf(pid.text, sizeof pid.text, "%" PRId64, client_number(jvm, "pid"));
        table_add_row(table, (const char *[]){client_text(jvm, "id"), pid.text, client_text(jvm, "state"),
                                              client_number(jvm, "collection_ms") > 0 ? live.text : "-", used.text,
                                              most.text, client_text(jvm, "java_version"), client_text(jvm, "name")});
    }
    table_finish(table, stdout, layout_width(stdout));
}

static void print_incidents(const json_t *incidents)
{
    static const struct table_column columns[] = {
        {"INCIDENT", TABLE_WORD}, {"PID", TABLE_NUMBER}, {"SAVED", TABLE_WORD}, {"NAME", TABLE_NAME}, {0},
    };
    struct table *table = table_new(columns);
    for (size_t i = 0; i < json_array_size(incidents); i++) {
        const json_t *incident = json_array_get(incidents, i);
        struct words pid, saved = units_time(client_number(incident, "time_ms"));
        snprintf(pid.text, sizeof pid.text, "%" PRId64, client_number(incident, "pid"));
        table_add_row(
            table, (const char *[]){client_text(incident, "id"), pid.text, saved.text, client_text(incident, "name")});
    }
    table_finish(table, stdout, layout_width(stdout));
}

static void print_tables(const json_t *jvms, const json_t *incidents)
{
    if (json_array_size(jvms) > 0)
        print_table(jvms);
    else
        message("no JVM %shas connected; start one with: java -agentpath:$(heapsamplectl agent-path) ...",
                geteuid() == 0 ? "" : "of yours ");
    if (json_array_size(incidents) > 0) {
        putchar('\n');
        print_incidents(incidents);
    }
}

static int list(const struct options *options)
{
    json_t *reply = NULL;
    int status = client_list(options_socket_dir(options), &reply);
    if (status != EXIT_DONE)
        return status;
    if (options->text[OPTION_JSON])
        view_dump(reply, stdout);
    else
        print_tables(json_object_get(reply, "jvms"), json_object_get(reply, "incidents"));
    json_decref(reply);
    return EXIT_DONE;
}

const struct command cmd_list = {
    .name = "list",
    .summary = "list the JVMs that the daemon knows",
    .details = "Lists the JVMs that the daemon knows, running or ended. The id, pid or name of\n"
               "one is a TARGET for the other commands. A second table lists saved incidents,\n"
               "such as an OutOfMemoryError that a JVM survived; give those by their id.",
    .syntax = {OPERANDS_NONE, TAKES_CLIENT},
    .run = list,
};
