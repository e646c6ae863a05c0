/* All the stacks of each site, so that the page can search them and find the site in the flame graph. */
#ifndef TOOLS_REPORT_REPORT_PATHS_H
#define TOOLS_REPORT_REPORT_PATHS_H

#include "profile/query/group.h"
#include "tools/report/report_stacks.h"

struct report_paths {
    struct report_stacks *stacks;
    const struct profile *profile;
    const char *app;
    json_t *by_name; /* arrays of the paths' indexes, by a site or its method and a class */
};

/* Has the origins that a ranking with this grouping counts, the heaviest first. */
struct report_paths report_paths_open(struct report_stacks *stacks, const struct profile *profile,
                                      struct group_options grouping);
void report_paths_close(struct report_paths *paths);

/*
 * Appends to `row` the origin's path, and then the others of its site and class, or with `whole_method` those of all
 * the method's lines. It leaves out those that `row` has.
 */
void report_paths_append(const struct report_paths *paths, uint32_t origin, bool whole_method, json_t *row);

#endif
