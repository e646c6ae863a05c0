#include "tools/cli/command.h"
#include "tools/client/target.h"
#include "tools/json/emit.h"
#include "tools/text/status_text.h"

static int show_status(const struct options *options)
{
    struct summary *summary = NULL;
    int status = target_summary(options, &summary);
    if (status != EXIT_DONE)
        return status;
    struct subject subject = subject_of_summary(summary);
    if (options->text[OPTION_JSON])
        emit_print(summary_json(summary), stdout);
    else
        status_text_print(&subject, stdout);
    subject_close(&subject);
    return EXIT_DONE;
}

const struct command cmd_status = {
    .name = "status",
    .summary = "show a JVM's settings, heap and counters",
    .details = "Shows a JVM's settings, heap and counters, and anything that was dropped.",
    .syntax = {OPERANDS_TARGET, TAKES_CLIENT},
    .run = show_status,
};
