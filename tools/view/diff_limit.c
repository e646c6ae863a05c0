#include "tools/view/diff_limit.h"

#include "profile/util/memory.h"
#include "tools/cli/units.h"

#include <stdlib.h>

enum diff_limit_outcome diff_limit_judge(double limit, double old, double change, double error)
{
    if (change - error > limit)
        return DIFF_LIMIT_OVER;
    if (change + error <= limit)
        return DIFF_LIMIT_WITHIN;
    /* No margin is as narrow as a limit of 0, which asks only whether there is growth beyond it. */
    bool passes = limit > 0 ? change <= limit && error <= limit : error <= old;
    return passes ? DIFF_LIMIT_WITHIN : DIFF_LIMIT_UNSETTLED;
}

static struct diff_limit judge(struct diff_limit_size size, double old, double change, double error)
{
    double bytes = size.percent ? old * size.amount / 100 : size.amount;
    return (struct diff_limit){.size = size,
                               .bytes = bytes,
                               .old = old,
                               .change = change,
                               .error = error,
                               .outcome = diff_limit_judge(bytes, old, change, error)};
}

/* `what` changed. `advice` is for a margin that is too wide. */
static char *say_outcome(const struct diff_limit *limit, const char *what, const char *advice)
{
    struct words change = units_change(limit->change, limit->error, true), old = units_size(limit->old);
    struct words size = units_size(limit->bytes);
    if (limit->size.percent)
        size = units_words("%g%% (%.16s)", limit->size.amount, size.text);
    if (limit->outcome == DIFF_LIMIT_UNSETTLED)
        return memory_format("can't tell whether %s grew by more than %s: they changed by %s from %s. %s", what,
                             size.text, change.text, old.text, advice);
    if (limit->outcome == DIFF_LIMIT_OVER && limit->change - limit->error <= limit->bytes)
        return memory_format("%s grew by more than %s in one row alone, and in all by %s from %s.", what, size.text,
                             change.text, old.text);
    if (limit->outcome == DIFF_LIMIT_OVER)
        return memory_format("%s grew by more than %s: by %s from %s.", what, size.text, change.text, old.text);
    return memory_format("passed. The limit is %s, and %s changed by %s from %s.", size.text, what, change.text,
                         old.text);
}

static bool is_worth_naming(const struct diff_limit *limit, double change, double error)
{
    if (limit->grown_count == DIFF_LIMIT_NAMED || change <= error)
        return false;
    if (limit->outcome == DIFF_LIMIT_WITHIN)
        return change - error > limit->bytes;
    return limit->grown_count == 0 || change > limit->grown[0].change / 20;
}

static char *name_row(const struct diff_view *view, const struct diff_row *row)
{
    struct diff_view_name name = diff_view_name(view, row, row->in_after);
    if (view->grouping.by == GROUP_BY_CLASS || view->grouping.by == GROUP_BY_METHOD)
        return memory_format("%s", view->grouping.by == GROUP_BY_CLASS ? name.class_name : name.site);
    return memory_format("%s (%s)", name.site, name.class_name);
}

/* Why the two totals are not of the same thing, whatever their errors, or NULL. */
static const char *obstacle_in(const struct diff_view *view, enum diff_limit_outcome outcome)
{
    const struct profile *before = view->before.profile, *after = view->after.profile;
    const struct diff_row *total = &view->rows.total;
    bool live = view->grouping.order == GROUP_LIVE, same_jvm = view->rows.same_jvm;
    if (after->origin_keys.count == 0)
        return "NEW has no samples. Make both with 'heapsamplectl run', or compare two censuses with --by holder";
    if (before->origin_keys.count == 0 && !same_jvm)
        return "OLD has no samples. Make both with 'heapsamplectl run', or compare two censuses with --by holder";
    if (!total->in_before && !total->in_after)
        return "no stack on either side passes the filter. Check its spelling against 'top --by stack'";
    if (same_jvm && after->facts.time_ms < before->facts.time_ms)
        return "NEW is the earlier of the two. Give them in the other order";
    if (!same_jvm && !before->facts.attached != !after->facts.attached)
        return "the agent was attached late to only one side, which lacks all that came before. Make both alike";
    if (same_jvm && !live && before->facts.totals_since_ms != after->facts.totals_since_ms)
        return "the totals were reset in between, so the two sides cover different times";
    if (outcome != DIFF_LIMIT_OVER && after->facts.out_of_memory_errors > before->facts.out_of_memory_errors)
        return "NEW had an OutOfMemoryError, so it may not have done all its work. 'top' of it shows where";
    return NULL;
}

static const char *advice_on(const struct diff_view *view)
{
    const struct diff_row *total = &view->rows.total;
    if (view->grouping.order != GROUP_LIVE || diff_doubt_bytes(total) <= total->error / 4)
        return "For a narrower margin, sample both more densely, as with 'run --agent interval=32k,rate=0'.";
    if (view->before.profile->facts.settled && view->after.profile->facts.settled)
        return "Much of that margin was gone at the exit, and may have been garbage or held by main: take both "
               "snapshots with --gc before the end.";
    return "Much of that margin may be garbage: take both snapshots with --gc, or with 'heapsamplectl run'.";
}

/* The noise of all other rows must not excuse one that is plainly over the limit, unless they make up for it. */
static bool is_over_by_one_row(const struct diff_limit *limit, const struct diff_rows *rows)
{
    for (size_t i = 0; limit->change > limit->bytes && i < rows->count; i++) {
        if (rows->items[i].change - rows->items[i].error > limit->bytes)
            return true;
    }
    return false;
}

struct diff_limit diff_limit_of_samples(const struct diff_view *view, struct diff_limit_size size)
{
    const struct diff_row *total = &view->rows.total;
    struct diff_limit limit =
        judge(size, group_measure(&total->before, view->grouping.order).bytes, total->change, total->error);
    if (limit.outcome == DIFF_LIMIT_UNSETTLED && is_over_by_one_row(&limit, &view->rows))
        limit.outcome = DIFF_LIMIT_OVER;
    const char *obstacle = obstacle_in(view, limit.outcome);
    if (obstacle) {
        limit.outcome = DIFF_LIMIT_UNSETTLED;
        limit.sentence = memory_format("can't tell: %s.", obstacle);
        return limit;
    }
    struct words what = units_words("the %s bytes%s", view->grouping.order == GROUP_LIVE ? "live" : "allocated",
                                    view->grouping.filter ? " that pass the filter" : "");
    limit.sentence = say_outcome(&limit, what.text, advice_on(view));
    for (const struct diff_row *row = view->rows.items; row < view->rows.items + view->rows.count; row++) {
        if (is_worth_naming(&limit, row->change, row->error))
            limit.grown[limit.grown_count++] = (struct diff_limit_row){name_row(view, row), row->change, row->error};
    }
    return limit;
}

struct diff_limit diff_limit_of_holders(const struct census_diff *diff, struct diff_limit_size size)
{
    struct diff_limit limit =
        judge(size, (double)diff->total.sums[CENSUS_BEFORE].bytes, (double)census_diff_change(&diff->total).bytes, 0);
    limit.sentence = say_outcome(&limit, "the strongly held bytes", "");
    for (const struct census_diff_row *row = diff->rows; row < diff->rows + diff->count; row++) {
        double change = (double)census_diff_change(row).bytes, error = (double)row->error;
        if (!is_worth_naming(&limit, change, error))
            continue;
        char *path =
            path_words_take(census_diff_path(diff, row, HOLDERS_BRIEF), path_words_form(PATH_WORDS_USUAL_WIDTH));
        limit.grown[limit.grown_count++] = (struct diff_limit_row){path, change, error};
    }
    return limit;
}

void diff_limit_clear(struct diff_limit *limit)
{
    free(limit->sentence);
    for (size_t i = 0; i < limit->grown_count; i++)
        free(limit->grown[i].name);
}
