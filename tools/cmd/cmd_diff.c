#include "tools/cli/command.h"
#include "tools/client/target.h"
#include "tools/json/diff_json.h"
#include "tools/json/emit.h"
#include "tools/text/diff_text.h"

enum {
    USUAL_ROWS = 20
};

static void show(const struct profile *before, const struct profile *after, const struct options *options)
{
    struct group_options grouping = options_grouping(options, (enum group_order)options->number[OPTION_SORT]);
    struct diff_view view = diff_view_open(before, after, grouping, options_most_rows(options, USUAL_ROWS));
    if (options->text[OPTION_JSON])
        emit_print(diff_json(&view), stdout);
    else
        diff_text_print(&view, stdout);
    diff_view_close(&view);
}

static int diff(const struct options *options)
{
    if (options->target_count != 2)
        return message_usage("diff takes two targets, OLD and NEW, but got %zu; each is a pid, a name, an id or a "
                             "snapshot file",
                             options->target_count);
    struct profile *before = NULL, *after = NULL;
    int status = target_pair(options, &before, &after);
    if (status == EXIT_DONE)
        show(before, after, options);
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
