#include "tools/cli/command.h"
#include "tools/json/emit.h"
#include "tools/launch/installed.h"

#include <stdlib.h>

static int agent_path(const struct options *options)
{
    char *path = installed_agent();
    if (!path)
        return EXIT_FAILED;
    if (options->text[OPTION_JSON]) {
        json_t *reply = json_pack("{s:o}", "path", emit_text(path));
        emit_print(reply, stdout);
    } else {
        puts(path);
    }
    free(path);
    return EXIT_DONE;
}

const struct command cmd_agent_path = {
    .name = "agent-path",
    .summary = "print the path of the agent, for java -agentpath:",
    .details = "Prints the path of the agent, for use as in:\n\n"
               "  java -agentpath:$(heapsamplectl agent-path)=interval=256k -jar app.jar",
    .syntax = {OPERANDS_NONE, TAKES(JSON)},
    .run = agent_path,
};
