#include "tools/cli/command.h"
#include "tools/client/target.h"
#include "tools/json/census_diff_json.h"
#include "tools/json/diff_json.h"
#include "tools/json/emit.h"
#include "tools/json/subject_json.h"
#include "tools/text/census_diff_text.h"
#include "tools/text/diff_text.h"
#include "tools/text/subject_text.h"

enum {
    USUAL_ROWS = 20,
    USUAL_HOLDERS = 10,
    BY_HOLDER = GROUP_BY_CLASS + 1, /* among the choices of --by */
};

static void show_samples(const struct profile *before, const struct profile *after, const struct options *options)
{
    struct group_options grouping = options_grouping(options, (enum group_order)options->number[OPTION_SORT]);
    grouping.by = (enum group_by)options->number[OPTION_BY_DIFF];
    struct diff_view view = diff_view_open(before, after, grouping, options_most_rows(options, USUAL_ROWS));
    if (options->text[OPTION_JSON])
        emit_print(diff_json(&view), stdout);
    else
        diff_text_print(&view, stdout);
    diff_view_close(&view);
}

static void print_holders(const struct profile *before, const struct profile *after,
                          const struct census_diff_view *view, const struct options *options)
{
    struct subject old = subject_open(before, NULL), new = subject_open(after, NULL);
    if (options->text[OPTION_JSON]) {
        json_t *json = census_diff_json(view);
        json_object_update_new(json, json_pack("{s:s, s:o}", "by", "holder", "old", summary_json(old.summary)));
        emit_print(subject_json(&new, json), stdout);
    } else {
        if (before == after)
            subject_text_heading(&new, stdout);
        else
            diff_text_heading(&old, &new, stdout);
        census_diff_text_print(view, options->text[OPTION_WHOLE_PATHS], "-n", stdout);
    }
    subject_close(&old);
    subject_close(&new);
}

/* Of one profile, compares its first and last census. */
static int show_holders(const struct profile *before, const struct profile *after, const struct options *options)
{
    static const char advice[] = "'heapsamplectl census PID -o FILE' takes one and saves it";
    const char *old = options->targets[0], *new = options->targets[options->target_count - 1];
    const struct census *first = census_latest(&before->censuses), *last = census_latest(&after->censuses);
    if (!first || !last)
        return message_failed("%s has no census; %s", first ? new : old, advice);
    if (before == after && after->censuses.count == 1)
        return message_failed("%s has only one census, and a comparison needs another; %s", old, advice);
    if (before == after)
        first = before->censuses.items[0];
    else if (census_diff_view_is_same(first, last))
        return message_failed("%s and %s end with the same census, and a comparison needs another; %s", old, new,
                              advice);
    struct census_diff_view view = census_diff_view_open(first, last, options_most_rows(options, USUAL_HOLDERS),
                                                         !options->text[OPTION_ROWS] && !options->text[OPTION_JSON]);
    print_holders(before, after, &view, options);
    census_diff_view_close(&view);
    return EXIT_DONE;
}

static bool speaks_of_samples(const struct options *options)
{
    return options->text[OPTION_GC] || options->text[OPTION_SORT] || options->text[OPTION_APP] ||
           options->text[OPTION_FILTER];
}

/* JSON keeps its shape whatever the two have, and its "by_holder" has the same rows. */
static bool is_all_by_holder(const struct profile *before, const struct profile *after, const struct options *options)
{
    const struct census *first = census_latest(&before->censuses), *last = census_latest(&after->censuses);
    return first && last && !census_diff_view_is_same(first, last) && before->origin_keys.count == 0 &&
           after->origin_keys.count == 0 && !speaks_of_samples(options) && !options->text[OPTION_BY_DIFF] &&
           !options->text[OPTION_JSON];
}

static int diff(const struct options *options)
{
    bool by_holder = options->number[OPTION_BY_DIFF] == BY_HOLDER, alone = by_holder && options->target_count == 1;
    if (options->target_count != 2 && !alone)
        return message_usage("diff takes two targets, OLD and NEW, but got %zu; each is a pid, a name, an id or a "
                             "snapshot file",
                             options->target_count);
    if (by_holder && speaks_of_samples(options))
        return message_usage("--by holder compares censuses, and --gc, --sort, --app and --filter are for samples; "
                             "leave them out");
    struct profile *before = NULL, *after = NULL;
    int status = alone ? target_profile(options, &before) : target_pair(options, &before, &after);
    if (status == EXIT_DONE && (by_holder || is_all_by_holder(before, after, options)))
        status = show_holders(before, alone ? before : after, options);
    else if (status == EXIT_DONE)
        show_samples(before, after, options);
    profile_free(before);
    profile_free(after);
    return status;
}

const struct command cmd_diff = {
    .name = "diff",
    .summary = "show what grew and shrank between two targets",
    .details = "Shows what grew and shrank from OLD to NEW, which may be of one JVM or of two\n"
               "runs or builds. ~ marks a change that is within its error. Lines that have\n"
               "moved are matched by method. --gc collects in NEW.\n"
               "\n"
               "--by holder compares the last census of each, and takes none. Given one target,\n"
               "it compares that one's first and last.",
    .syntax = {OPERANDS_TARGETS, TAKES(GC) | TAKES(SORT) | TAKES(BY_DIFF) | TAKES(APP) | TAKES(FILTER) |
                                     TAKES(WHOLE_PATHS) | TAKES(ROWS) | TAKES_CLIENT},
    .operands = "OLD NEW [options]",
    .run = diff,
};
