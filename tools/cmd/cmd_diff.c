#include "tools/cli/command.h"
#include "tools/cli/layout.h"
#include "tools/client/target.h"
#include "tools/json/census_diff_json.h"
#include "tools/json/diff_json.h"
#include "tools/json/emit.h"
#include "tools/json/subject_json.h"
#include "tools/text/census_diff_text.h"
#include "tools/text/diff_text.h"
#include "tools/text/subject_text.h"

#include <string.h>

enum {
    USUAL_ROWS = 20,
    USUAL_HOLDERS = 10,
    BY_HOLDER = GROUP_BY_METHOD + 1, /* among the choices of --by */
};

static struct diff_limit_size limit_size(const struct options *options)
{
    bool percent = strchr(options->text[OPTION_FAIL_OVER], '%');
    return (struct diff_limit_size){(double)options->number[OPTION_FAIL_OVER] / (percent ? OPTIONS_PERCENT : 1),
                                    percent};
}

/* Takes over the JSON, which is NULL after text, and the limit, which has no sentence without --fail-over. */
static int conclude(json_t *json, struct diff_limit limit)
{
    bool passed = limit.outcome == DIFF_LIMIT_WITHIN;
    if (json) {
        if (limit.sentence)
            json_object_set_new(json, "fail_over", diff_json_limit(&limit));
        emit_print(json, stdout);
    } else if (limit.sentence) {
        fputc('\n', stdout);
        if (passed) {
            layout_paragraph(stdout, 2, "--fail-over: %s", limit.sentence);
            diff_text_grown(&limit, stdout);
        }
    }
    if (!passed) {
        fflush(stdout);
        message("--fail-over: %s", limit.sentence);
        diff_text_grown(&limit, stderr);
    }
    diff_limit_clear(&limit);
    return passed ? EXIT_DONE : limit.outcome == DIFF_LIMIT_OVER ? EXIT_FAILED : EXIT_UNSETTLED;
}

static bool speaks_of_samples(const struct options *options)
{
    return options->text[OPTION_GC] || options->text[OPTION_SORT] || options->text[OPTION_APP] ||
           options->text[OPTION_FILTER];
}

static bool has_only_censuses(const struct profile *before, const struct profile *after, const struct options *options)
{
    const struct census *first = census_latest(&before->censuses), *last = census_latest(&after->censuses);
    return first && last && !census_diff_view_is_same(first, last) && before->origin_keys.count == 0 &&
           after->origin_keys.count == 0 && !speaks_of_samples(options) && !options->text[OPTION_BY_DIFF];
}

static int show_samples(const struct profile *before, const struct profile *after, const struct options *options)
{
    struct group_options grouping = options_grouping(options, (enum group_order)options->number[OPTION_SORT]);
    grouping.by = (enum group_by)options->number[OPTION_BY_DIFF];
    struct diff_view view = diff_view_open(before, after, grouping, options_most_rows(options, USUAL_ROWS));
    struct diff_limit limit = {0};
    if (options->text[OPTION_FAIL_OVER])
        limit = has_only_censuses(before, after, options)
                    ? diff_limit_of_holders(&view.by_holder.diff, limit_size(options))
                    : diff_limit_of_samples(&view, limit_size(options));
    if (!options->text[OPTION_JSON])
        diff_text_print(&view, stdout);
    int status = conclude(options->text[OPTION_JSON] ? diff_json(&view) : NULL, limit);
    diff_view_close(&view);
    return status;
}

static int print_holders(const struct profile *before, const struct profile *after, const struct census_diff_view *view,
                         const struct options *options)
{
    struct subject old = subject_open(before, NULL), new = subject_open(after, NULL);
    json_t *json = NULL;
    if (options->text[OPTION_JSON]) {
        json = census_diff_json(view);
        json_object_update_new(json, json_pack("{s:s, s:o}", "by", "holder", "old", summary_json(old.summary)));
        json = subject_json(&new, json);
    } else {
        if (before == after)
            subject_text_heading(&new, stdout);
        else
            diff_text_heading(&old, &new, stdout);
        census_diff_text_print(view, options->text[OPTION_WHOLE_PATHS], "-n", stdout);
    }
    subject_close(&old);
    subject_close(&new);
    return conclude(json, options->text[OPTION_FAIL_OVER] ? diff_limit_of_holders(&view->diff, limit_size(options))
                                                          : (struct diff_limit){0});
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
    int status = print_holders(before, after, &view, options);
    census_diff_view_close(&view);
    return status;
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
    /* JSON keeps its shape whatever the two have, and its "by_holder" has the same rows. */
    if (status == EXIT_DONE &&
        (by_holder || (has_only_censuses(before, after, options) && !options->text[OPTION_JSON])))
        status = show_holders(before, alone ? before : after, options);
    else if (status == EXIT_DONE)
        status = show_samples(before, after, options);
    profile_free(before);
    profile_free(after);
    return status;
}

const struct command cmd_diff = {
    .name = "diff",
    .summary = "show what grew and shrank between two targets",
    .details = "Shows what grew and shrank from OLD to NEW, which may be of one JVM or of two\n"
               "runs or builds. ~ marks a change that is within its error. Lines and\n"
               "generated names that have moved, such as lambda$total$1, are matched. --gc\n"
               "collects in NEW.\n"
               "\n"
               "--fail-over is for a CI job. It exits with 1 if the total of what --sort names\n"
               "grew by more than the limit, beyond its error, and with 3 if the data can't\n"
               "tell. A percentage is of OLD's total. --filter narrows both totals.\n"
               "\n"
               "--by holder compares the last census of each, and takes none. Given one target,\n"
               "it compares that one's first and last.",
    .syntax = {OPERANDS_TARGETS, TAKES(GC) | TAKES(SORT) | TAKES(BY_DIFF) | TAKES(FAIL_OVER) | TAKES(APP) |
                                     TAKES(FILTER) | TAKES(WHOLE_PATHS) | TAKES(ROWS) | TAKES_CLIENT},
    .operands = "OLD NEW [options]",
    .run = diff,
};
