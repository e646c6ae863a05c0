#include "tools/cli/command.h"
#include "tools/client/confirm.h"
#include "tools/client/target.h"
#include "tools/cmd/growth_check.h"
#include "tools/json/emit.h"
#include "tools/json/leaks_json.h"
#include "tools/text/leaks_text.h"

static int leaks(const struct options *options)
{
    if (options->text[OPTION_CONFIRM] && options->text[OPTION_NO_CONFIRM])
        return message_usage("--confirm takes a census, and --no-confirm forbids one; give one of them");
    struct profile *profile = NULL;
    int status = target_profile(options, &profile);
    if (status != EXIT_DONE)
        return status;
    if (target_is_running(options, profile) && !options->text[OPTION_NO_CONFIRM])
        confirm_growth(options, &profile);
    struct leaks_view view =
        leaks_view_open(profile, options, target_is_running(options, profile) ? VERDICT_RUNNING : VERDICT_SAVED);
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
    .summary = "say what leaks, in the heap or outside it, where and how fast",
    .details = "Names each leak with its line, caller, holder, size and rate, from what the\n"
               "agent has sampled. Where the growth may still be garbage, it takes up to three\n"
               "censuses of a running JVM, each with one short pause; under ZGC it forces\n"
               "collections, which don't pause. A file or an ended JVM is judged as it is.\n"
               "\n"
               "--sites gives each site a verdict: growing, plateau (it holds memory, and stays\n"
               "level), churn (it keeps nothing) or unknown. ± is half of a 95% interval.",
    .syntax = {OPERANDS_TARGET, TAKES(LONG_PAUSE) | TAKES(GC) | TAKES(CONFIRM) | TAKES(NO_CONFIRM) | TAKES(SINCE) |
                                    TAKES(FAIL_ON_GROWTH) | TAKES(SITES) | TAKES(APP) | TAKES(FILTER) | TAKES(ROWS) |
                                    TAKES_CLIENT},
    .run = leaks,
};
