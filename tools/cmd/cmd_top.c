#include "tools/cli/command.h"
#include "tools/client/target.h"
#include "tools/cmd/watch.h"
#include "tools/json/emit.h"
#include "tools/json/top_json.h"
#include "tools/text/top_text.h"

enum {
    USUAL_ROWS = 20
};

static void show(const struct profile *profile, const struct fleet *fleet, const struct options *options)
{
    struct top_view view = top_view_open(profile, options, (struct top_view_extras){USUAL_ROWS, .fleet = fleet});
    if (options->text[OPTION_JSON])
        emit_print(top_json(&view, NULL), stdout);
    else
        top_text_print(&view, stdout);
    top_view_close(&view);
}

static int top(const struct options *options)
{
    bool merges = options->target_count > 1;
    if (options->text[OPTION_WATCH] && merges)
        return message_usage("--watch follows one JVM, and %zu targets were given; leave it out to sum them",
                             options->target_count);
    if (options->number[OPTION_KIND] > 0 && (options->text[OPTION_WATCH] || options->text[OPTION_PEAK] ||
                                             options_grouping(options, GROUP_LIVE).by == GROUP_BY_THREAD))
        return message_usage("--watch, --peak and --by thread are for the heap; leave them out, or --kind");
    if (options->text[OPTION_WATCH])
        return watch_top(options, USUAL_ROWS);
    struct profile *profile = NULL;
    struct fleet fleet = {0};
    int status = merges ? target_merged(options, &profile, &fleet, NULL, NULL) : target_profile(options, &profile);
    if (status == EXIT_DONE) {
        target_take_kind(options, &profile);
        show(profile, merges ? &fleet : NULL, options);
    }
    profile_free(profile);
    fleet_clear(&fleet);
    return status;
}

const struct command cmd_top = {
    .name = "top",
    .summary = "show who owns the heap, or who allocates",
    .details = "Shows who owns the heap, or who allocates. Live bytes have survived a\n"
               "collection; young ones have not met one yet. ± is half of a 95% interval.\n"
               "AGE is the mean age of the live bytes. Nothing pauses without --gc.\n"
               "Several targets, each of another JVM, are summed. --kind shows the memory\n"
               "outside the heap that has been sampled since 'start --native'.",
    .syntax = {OPERANDS_TARGETS, TAKES(GC) | TAKES(PEAK) | TAKES(KIND) | TAKES(SORT) | TAKES(BY_ANY) | TAKES(APP) |
                                     TAKES(FILTER) | TAKES(ROWS) | TAKES(WATCH) | TAKES_CLIENT},
    .operands = "[TARGET...] [options]",
    .run = top,
};
