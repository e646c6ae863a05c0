#include "tools/cli/command.h"
#include "tools/client/target.h"
#include "tools/view/diff_view.h"

static int diff(const struct options *options)
{
    if (options->target_count != 2)
        return message_usage("diff takes two targets, OLD and NEW, but got %zu; each is a pid, a name, an id or a "
                             "snapshot file",
                             options->target_count);
    struct profile *before = NULL, *after = NULL;
    int status = target_pair(options, &before, &after);
    if (status == EXIT_DONE)
        changes_print(before, after, options, stdout);
    profile_free(before);
    profile_free(after);
    return status;
}

const struct command cmd_diff = {
    .name = "diff",
    .summary = "show what grew and shrank between two targets",
    .details = "Shows what grew and shrank from OLD to NEW, which may be of one JVM or of two\n"
               "runs or builds. ~ marks a change that is within its error. Lines that have\n"
               "moved are matched by method. --gc collects in NEW.",
    .syntax = {OPERANDS_TARGETS, TAKES(GC) | TAKES(SORT) | TAKES_GROUPING | TAKES_CLIENT},
    .operands = "OLD NEW [options]",
    .run = diff,
};
