#include "tools/cli/command.h"
#include "tools/client/target.h"
#include "tools/view/leaks_view.h"

static int leaks(const struct options *options)
{
    struct profile *profile = NULL;
    int status = target_profile(options, &profile);
    if (status == EXIT_DONE)
        status = leaks_view_print(profile, options, stdout);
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
    .syntax = {OPERANDS_TARGET, TAKES(GC) | TAKES(SINCE) | TAKES(FAIL_ON_GROWTH) | TAKES(APP) | TAKES(FILTER) |
                                    TAKES(ROWS) | TAKES_CLIENT},
    .run = leaks,
};
