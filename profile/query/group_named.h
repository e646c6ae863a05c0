/* The rows of the views by method and by thread, in which a row also belongs to a name. */
#ifndef PROFILE_QUERY_GROUP_NAMED_H
#define PROFILE_QUERY_GROUP_NAMED_H

#include "profile/query/group.h"

/* Starts zeroed. A row's `name` is an id in `names` and an index in `sums`. */
struct group_named {
    struct intern names;
    struct group_row *sums;
};

/*
 * A row for each method, without its line and signature. The row holds what has its site in the method, and the
 * method's sum what has the method anywhere in its stack, counted once. Equal rows are in the order of their sums.
 */
struct group_rows group_methods(const struct profile *profile, struct group_options options, struct group_named *named);

/* A row for each folded thread, site and class. A thread's rows are together, and the heaviest thread is first. */
struct group_rows group_threads(const struct profile *profile, struct group_options options, struct group_named *named);

void group_named_clear(struct group_named *named);

#endif
