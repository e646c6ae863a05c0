#include "tools/cli/agent_options.h"

#include "profile/util/memory.h"
#include "tools/cli/message.h"
#include "wire/agent_options.h"

#include <libgen.h>

int agent_options_check(const char *text, char **dir)
{
    struct agent_options parsed;
    char error[AGENT_OPTIONS_ERROR_SIZE];
    if (!agent_options_parse(&parsed, text, error))
        return message_usage("--agent: %s", error);
    if (dir)
        *dir = memory_format("%s", dirname(parsed.socket.sun_path));
    return EXIT_DONE;
}
