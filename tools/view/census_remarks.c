#include "tools/view/census_remarks.h"

#include "profile/census/census_spread.h"
#include "profile/util/memory.h"
#include "tools/cli/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    CLASSES_SHOWN = 3,
    LEAST_DIRECT_BYTES = 64 << 10,
};

#define STANDS_OUT 0.25 /* a share of the bytes, for one among many */

/* Adds to a line, which is NULL at first. Takes over `more`. */
static void append(char **line, const char *between, char *more)
{
    char *longer = memory_format("%s%s%s", *line ? *line : "", *line ? between : "", more);
    free(*line);
    free(more);
    *line = longer;
}

static char *say_objects(const struct census *census, const struct wire_census_row *row, size_t most_classes)
{
    char *line = NULL;
    if (row->direct_bytes >= LEAST_DIRECT_BYTES)
        append(&line, "", memory_format("%s of direct memory", units_size((double)row->direct_bytes).text));
    if (row->retained_bytes >= 0)
        append(&line, "; ",
               memory_format("retains %s%s", units_size((double)row->retained_bytes).text, row->rest ? " in all" : ""));
    append(&line, "; ",
           memory_format("%s object%s", units_count((double)row->objects).text, row->objects == 1 ? "" : "s"));
    for (size_t i = 0; i < row->class_count && i < most_classes; i++) {
        const struct wire_row_class *class = &row->classes[i];
        if (i > 0 && class->bytes < row->bytes / 10)
            break;
        char *name = link_words_bare(census_text(census, census->classes[class->class_id].name), 1);
        append(&line, i == 0 ? ": " : ", ",
               memory_format("%s %s", name, units_share((double)class->bytes, (double)row->bytes).text));
        free(name);
    }
    return line;
}

/* Rounded up, since it is a bound. */
static struct words upper_share(double share)
{
    return share < 0.0095 ? units_words("%.1f%%", fmax(ceil(share * 1000), 1) / 10)
                          : units_words("%.0f%%", ceil(share * 100));
}

static char *say_division(struct census_division division, const char *things)
{
    struct words count = units_whole(division.count);
    if (division.largest < 0)
        return memory_format("spread over %s %s", count.text, things);
    if (division.largest >= STANDS_OUT && division.largest * (double)division.count >= 1.5)
        return memory_format("1 of %s %s has %s", count.text, things, units_share(division.largest, 1).text);
    return memory_format("spread over %s %s, none above %s", count.text, things, upper_share(division.largest).text);
}

/* Those of a field are named by the class that declares it: a person counts queues, and not their lists. */
static char *name_instances(const struct census *census, const struct census_node *holder)
{
    if (holder->kind == WIRE_LINK_FIELD) {
        char *name = link_words_bare(census_text(census, holder->text), 2);
        *strchrnul(name, '.') = '\0';
        return name;
    }
    return memory_format("%s", holder->kind == WIRE_LINK_THREAD         ? "threads"
                               : holder->kind == WIRE_LINK_THREAD_LOCAL ? "values"
                               : holder->kind == WIRE_LINK_ELEMENT      ? "elements"
                                                                        : "instances");
}

/* NULL if there is nothing to say. */
static char *say_spread(const struct census *census, const struct wire_census_row *row)
{
    struct census_spread spread = census_spread_of(census, row);
    char *line = NULL;
    if (spread.instances.count > 1 && !row->rest && !row->soft) {
        char *name = name_instances(census, &census->nodes[spread.node]);
        append(&line, "", say_division(spread.instances, name));
        free(name);
    }
    if (spread.entries.count > 1)
        append(&line, "; ",
               line ? memory_format("%s entries in all", units_whole(spread.entries.count).text)
                    : say_division(spread.entries, "entries"));
    if (spread.field) {
        char *name = link_words_bare(census_text(census, census->nodes[spread.field].text), 2);
        append(&line, "; ", memory_format("%s is in %s", units_share(spread.field_share, 1).text, name));
        free(name);
    }
    return line;
}

/* What clearing the holder would leave of the row's bytes, as a share. */
static double share_left(const struct wire_census_row *row)
{
    double left = row->retained_bytes >= 0 ? (double)row->bytes - (double)row->retained_bytes : 0;
    for (size_t i = 0; row->retained_bytes < 0 && i < row->sharer_count; i++)
        left = fmax(left, (double)row->sharers[i].bytes);
    return row->bytes > 0 ? left / (double)row->bytes : 0;
}

/* NULL if there is nothing to say. */
static char *say_sharers(const struct census *census, const struct wire_census_row *row, struct path_form form)
{
    char *line = NULL;
    double named = 0, left = share_left(row);
    for (const struct wire_row_sharer *sharer = row->sharers; sharer < row->sharers + row->sharer_count; sharer++) {
        double share = row->bytes > 0 ? fmin((double)sharer->bytes / (double)row->bytes, 1) : 0;
        if (share < (line ? STANDS_OUT : 0.1))
            continue;
        char *path = path_words_take(census_path_of_node(census, (uint32_t)sharer->node, HOLDERS_BRIEF), form);
        append(&line, ", and ",
               memory_format(line ? "%s by %s" : "about %s is also held by %s", units_share(share, 1).text, path));
        named += share;
        free(path);
    }
    if (left - named > (line ? STANDS_OUT : 0.5))
        append(&line, ", and ", memory_format("%s", line ? "more by others" : "most of it is also held by others"));
    if (line && left > 0.1)
        append(
            &line, ", ",
            memory_format("so clearing only one %s", left > 0.9 ? "frees little or nothing" : "won't free that part"));
    return line;
}

struct string_list census_remarks_on(const struct census *census, const struct wire_census_row *row, bool thorough,
                                     struct path_form form)
{
    struct string_list lines = {0};
    if (row->direct_bytes >= LEAST_DIRECT_BYTES && row->direct_bytes / 20 > row->bytes) {
        /* The rest would tell of the buffers' small objects in the heap. */
        string_list_add(&lines,
                        memory_format("%s of direct memory; %s objects", units_size((double)row->direct_bytes).text,
                                      units_count((double)row->objects).text));
        return lines;
    }
    char *all[] = {say_objects(census, row, thorough ? CLASSES_SHOWN : 1), thorough ? say_spread(census, row) : NULL,
                   thorough ? say_sharers(census, row, form) : NULL};
    if (!thorough && share_left(row) > 0.5)
        append(&all[0], "; ", memory_format("also held by others"));
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
        if (all[i])
            string_list_add(&lines, all[i]);
    }
    return lines;
}
