/* The outcome of `diff --fail-over`: whether the total of a diff grew by more than a limit. */
#ifndef TOOLS_VIEW_DIFF_LIMIT_H
#define TOOLS_VIEW_DIFF_LIMIT_H

#include "tools/view/diff_view.h"

enum {
    DIFF_LIMIT_NAMED = 3 /* of the rows that grew */
};

enum diff_limit_outcome {
    DIFF_LIMIT_WITHIN,
    DIFF_LIMIT_OVER,
    DIFF_LIMIT_UNSETTLED,
};

/* As it was given: bytes, or a percentage of OLD's total. */
struct diff_limit_size {
    double amount;
    bool percent;
};

struct diff_limit_row {
    char *name;
    double change, error;
};

struct diff_limit {
    struct diff_limit_size size;
    double bytes;              /* the limit */
    double old, change, error; /* of the total */
    enum diff_limit_outcome outcome;
    char *sentence;
    /* The rows that grew most, beyond their own errors. Within the limit, only those that are over it by themselves. */
    struct diff_limit_row grown[DIFF_LIMIT_NAMED];
    size_t grown_count;
};

struct diff_limit diff_limit_of_samples(const struct diff_view *view, struct diff_limit_size size);
struct diff_limit diff_limit_of_holders(const struct census_diff *diff, struct diff_limit_size size);
void diff_limit_clear(struct diff_limit *limit);

/* The rule alone, for a total of `old` bytes that has changed. docs/commands.md gives its reasons. */
enum diff_limit_outcome diff_limit_judge(double limit, double old, double change, double error);

#endif
