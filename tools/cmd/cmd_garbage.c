#include "tools/cli/command.h"
#include "tools/client/target.h"
#include "tools/json/emit.h"
#include "tools/json/garbage_json.h"
#include "tools/text/garbage_text.h"

static int garbage(const struct options *options)
{
    if (options->text[OPTION_RECENT] && options->text[OPTION_FREQUENT])
        return message_usage("give --recent or --frequent, not both");
    struct profile *profile = NULL;
    int status = target_profile(options, &profile);
    if (status != EXIT_DONE)
        return status;
    struct garbage_view view = garbage_view_open(profile, options);
    if (options->text[OPTION_JSON])
        emit_print(garbage_json(&view), stdout);
    else
        garbage_text_print(&view, stdout);
    garbage_view_close(&view);
    profile_free(profile);
    return EXIT_DONE;
}

const struct command cmd_garbage = {
    .name = "garbage",
    .summary = "show what dies most, or what died last",
    .details = "Shows what dies most, or what died last. LIVED is the mean time from an\n"
               "allocation until a collection found it dead.",
    .syntax = {OPERANDS_TARGET, TAKES(GC) | TAKES(RECENT) | TAKES(FREQUENT) | TAKES_GROUPING | TAKES_CLIENT},
    .run = garbage,
};
