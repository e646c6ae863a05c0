#include "tools/command.h"
#include "tools/target.h"
#include "tools/top.h"
#include "tools/watch.h"

enum {
    USUAL_ROWS = 20
};

static int top(const struct options *options)
{
    if (options->text[OPTION_WATCH])
        return watch_top(options, USUAL_ROWS);
    struct profile *profile = NULL;
    int status = target_profile(options, &profile);
    if (status == EXIT_DONE)
        top_print(profile, options, (struct top_extras){.usual_rows = USUAL_ROWS}, stdout);
    profile_free(profile);
    return status;
}

const struct command cmd_top = {
    .name = "top",
    .summary = "show who owns the heap, or who allocates",
    .details = "Shows who owns the heap, or who allocates. Live bytes have survived a\n"
               "collection; young ones have not met one yet. ± is half of a 95% interval.\n"
               "AGE is the mean age of the live bytes. Nothing pauses without --gc.",
    .syntax = {OPERANDS_TARGET, TAKES(GC) | TAKES(PEAK) | TAKES(SORT) | TAKES(BY_ANY) | TAKES(APP) | TAKES(FILTER) |
                                    TAKES(ROWS) | TAKES(WATCH) | TAKES_CLIENT},
    .run = top,
};
