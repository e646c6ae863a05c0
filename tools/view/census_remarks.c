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

static char *say_objects(const struct census *census, const struct wire_census_row *row)
{
    char *line = NULL;
    if (row->direct_bytes >= LEAST_DIRECT_BYTES)
        append(&line, "", memory_format("%s of direct memory", units_size((double)row->direct_bytes).text));
    if (row->retained_bytes >= 0)
        append(&line, "; ",
               memory_format("retains %s%s", units_size((double)row->retained_bytes).text, row->rest ? " in all" : ""));
    append(&line, "; ",
           memory_format("%s object%s", units_count((double)row->objects).text, row->objects == 1 ? "" : "s"));
    for (size_t i = 0; i < row->class_count && i < CLASSES_SHOWN; i++) {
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
                               : holder->kind == WIRE_LINK_THREAD_LOCAL ? "threads' values"
                                                                        : "instances");
}

/* NULL if there is nothing to say. */
static char *say_spread(const struct census *census, const struct wire_census_row *row)
{
    struct census_spread spread = census_spread_of(census, row);
    char *line = NULL;
    if (spread.instances.count > 1 && !row->rest && !row->soft) {
        char *name = name_instances(census, &census->nodes[row->holder]);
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

static const char *say_effect(const struct wire_census_row *row, uint64_t shared)
{
    double freed = row->retained_bytes >= 0 ? (double)row->retained_bytes : (double)row->bytes - (double)shared;
    if (freed < 0.1 * (double)row->bytes)
        return ", so clearing only one frees little or nothing";
    return freed < 0.9 * (double)row->bytes ? ", so clearing only one won't free that part" : "";
}

static void add_sharers(struct string_list *lines, const struct census *census, const struct wire_census_row *row,
                        struct path_form form)
{
    char *line = NULL;
    uint64_t most = 0;
    for (const struct wire_row_sharer *sharer = row->sharers; sharer < row->sharers + row->sharer_count; sharer++) {
        if (sharer->bytes < row->bytes / 10)
            continue;
        char *path = path_words_take(census_path_of_node(census, (uint32_t)sharer->node, HOLDERS_BRIEF), form);
        struct words share = units_share(fmin((double)sharer->bytes, (double)row->bytes), (double)row->bytes);
        append(&line, ", and ", memory_format(line ? "%s by %s" : "about %s is also held by %s", share.text, path));
        most = sharer->bytes > most ? sharer->bytes : most;
        free(path);
    }
    if (line) {
        append(&line, "", memory_format("%s", say_effect(row, most)));
        string_list_add(lines, line);
    } else if (row->retained_bytes >= 0 && (uint64_t)row->retained_bytes < row->bytes / 2) {
        string_list_add(lines, memory_format("other paths hold most of it too"));
    }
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
    string_list_add(&lines, say_objects(census, row));
    char *spread = thorough ? say_spread(census, row) : NULL;
    if (spread)
        string_list_add(&lines, spread);
    add_sharers(&lines, census, row, form);
    return lines;
}
