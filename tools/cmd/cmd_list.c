#include "tools/cli/command.h"
#include "tools/json/emit.h"
#include "tools/json/list_json.h"
#include "tools/text/list_text.h"

#include <unistd.h>

static int list(const struct options *options)
{
    struct client_list known;
    int status = client_list(options_socket_dir(options), &known);
    if (status != EXIT_DONE)
        return status;
    if (options->text[OPTION_JSON]) {
        emit_print(list_json(&known), stdout);
    } else {
        if (known.jvms.count == 0)
            message("no JVM %shas connected; start one with: java -agentpath:$(heapsamplectl agent-path) ...",
                    geteuid() == 0 ? "" : "of yours ");
        list_text_print(&known, stdout);
    }
    client_list_clear(&known);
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
