#include "tools/cli/agent_options.h"

#include "profile/util/memory.h"
#include "tools/cli/message.h"
#include "wire/agent_options.h"

#include <libgen.h>

int agent_options_check(const char *text, char **dir)
{
    struct options parsed;
    char error[OPTIONS_ERROR_SIZE];
    if (!options_parse(&parsed, text, error))
        return message_usage("--agent: %s", error);
    if (dir)
        *dir = memory_format("%s", dirname(parsed.socket.sun_path));
    return EXIT_DONE;
}
