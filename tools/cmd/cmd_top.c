#include "tools/cli/command.h"
#include "tools/cli/message.h"
#include "tools/client/target.h"
#include "tools/cmd/watch.h"
#include "tools/view/top_view.h"

enum {
    USUAL_ROWS = 20
};

static int top(const struct options *options)
{
    bool merges = options->target_count > 1;
    if (options->text[OPTION_WATCH] && merges)
        return message_usage("--watch follows one JVM, and %zu targets were given; leave it out to sum them",
                             options->target_count);
    if (options->text[OPTION_WATCH])
        return watch_top(options, USUAL_ROWS);
    struct profile *profile = NULL;
    struct top_extras extras = {.usual_rows = USUAL_ROWS};
    int status = merges ? target_merged(options, NULL, &profile, &extras.parts) : target_profile(options, &profile);
    if (status == EXIT_DONE)
        top_print(profile, options, extras, stdout);
    profile_free(profile);
    json_decref(extras.parts);
    return status;
}

const struct command cmd_top = {
    .name = "top",
    .summary = "show who owns the heap, or who allocates",
    .details = "Shows who owns the heap, or who allocates. Live bytes have survived a\n"
               "collection; young ones have not met one yet. ± is half of a 95% interval.\n"
               "AGE is the mean age of the live bytes. Nothing pauses without --gc.\n"
               "Several targets, each of another JVM, are summed.",
    .syntax = {OPERANDS_TARGETS, TAKES(GC) | TAKES(PEAK) | TAKES(SORT) | TAKES(BY_ANY) | TAKES(APP) | TAKES(FILTER) |
                                     TAKES(ROWS) | TAKES(WATCH) | TAKES_CLIENT},
    .operands = "[TARGET...] [options]",
    .run = top,
};
