#include "tools/cli/command.h"
#include "tools/client/target.h"
#include "tools/cmd/growth_check.h"
#include "tools/json/emit.h"
#include "tools/json/leaks_json.h"
#include "tools/text/leaks_text.h"

static int leaks(const struct options *options)
{
    struct profile *profile = NULL;
    int status = target_profile(options, &profile);
    if (status != EXIT_DONE)
        return status;
    struct leaks_view view = leaks_view_open(profile, options, target_is_running(options, profile));
    if (options->text[OPTION_JSON])
        emit_print(leaks_json(&view), stdout);
    else
        leaks_text_print(&view, stdout);
    status = growth_check(&view.verdict, options, false);
    leaks_view_close(&view);
    profile_free(profile);
    return status;
}

const struct command cmd_leaks = {
    .name = "leaks",
    .summary = "say whether the heap leaks, where and how fast",
    .details = "Gives each site a verdict: growing, plateau (it holds memory, and stays level),\n"
               "churn (it keeps nothing) or unknown. Only what survives a collection of the old\n"
               "generation counts as growth; what came since the last one is UNCONFIRMED.\n"
               "± is half of a 95% interval. Nothing pauses without --gc. --fail-on-growth\n"
               "exits with 1 if a site is growing, and with 3 if the data can't tell.",
    .syntax = {OPERANDS_TARGET, TAKES(GC) | TAKES(SINCE) | TAKES(FAIL_ON_GROWTH) | TAKES(SITES) | TAKES(APP) |
                                    TAKES(FILTER) | TAKES(ROWS) | TAKES_CLIENT},
    .run = leaks,
};
