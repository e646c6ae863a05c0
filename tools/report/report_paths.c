#include "tools/report/report_paths.h"

#include "profile/model/site.h"
#include "profile/util/memory.h"

#include <stdlib.h>
#include <string.h>

/* It belongs to `paths`. */
static json_t *list_of(const struct report_paths *paths, uint32_t origin, bool whole_method)
{
    char site[SITE_TEXT_SIZE];
    const char *class_name = profile_site(paths->profile, origin, paths->app, site);
    int length = (int)(whole_method ? site_method_length(site) : strlen(site));
    char *name = memory_format("%d%.*s\n%s", whole_method, length, site, class_name);
    if (!json_object_get(paths->by_name, name))
        json_object_set_new_nocheck(paths->by_name, name, json_array());
    json_t *list = json_object_get(paths->by_name, name);
    free(name);
    return list;
}

struct report_paths report_paths_open(struct report_stacks *stacks, const struct profile *profile,
                                      struct group_options grouping)
{
    struct report_paths paths = {stacks, profile, grouping.app, json_object()};
    grouping.by = GROUP_BY_STACK;
    struct group_rows rows = group_profile(profile, grouping);
    for (size_t i = 0; i < rows.count; i++) {
        uint32_t origin = rows.items[i].origin;
        json_t *path = json_integer(report_stacks_path(stacks, profile, origin));
        json_array_append(list_of(&paths, origin, false), path);
        json_array_append_new(list_of(&paths, origin, true), path);
    }
    free(rows.items);
    return paths;
}

void report_paths_close(struct report_paths *paths)
{
    json_decref(paths->by_name);
}

static bool is_new(struct intern *known, json_int_t path)
{
    uint32_t count = known->count;
    return intern_add(known, &path, sizeof path) == count;
}

void report_paths_append(const struct report_paths *paths, uint32_t origin, bool whole_method, json_t *row)
{
    struct intern known = {0};
    for (size_t i = 0; i < json_array_size(row); i++)
        is_new(&known, json_integer_value(json_array_get(row, i)));
    json_int_t first = report_stacks_path(paths->stacks, paths->profile, origin);
    if (is_new(&known, first))
        json_array_append_new(row, json_integer(first));
    json_t *others = list_of(paths, origin, whole_method);
    for (size_t i = 0; i < json_array_size(others); i++) {
        if (is_new(&known, json_integer_value(json_array_get(others, i))))
            json_array_append(row, json_array_get(others, i));
    }
    intern_clear(&known);
}
