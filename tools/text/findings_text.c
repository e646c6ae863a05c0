#include "tools/text/findings_text.h"

#include "profile/util/memory.h"
#include "tools/cli/layout.h"
#include "tools/text/path_text.h"
#include "tools/view/words/finding_words.h"
#include "tools/view/words/outside_words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    COLUMNS = 80,
    TEXT_COLUMN = 13,
    CALLERS_MOST = 6,
    FOREIGN_CALLERS_MOST = 2, /* of the JDK or a library, where the site is the program's own */
};

size_t findings_text_lines(const char *text, size_t indent)
{
    size_t lines = text ? 1 : 0, column = indent;
    for (const char *word = text; word && *word; word += strspn(word, " ")) {
        char *copy = memory_format("%.*s", (int)strcspn(word, " "), word);
        size_t length = layout_measure(copy);
        if (column > indent && column + length > COLUMNS) {
            lines++;
            column = indent;
        }
        column += length + 1;
        word += strlen(copy);
        free(copy);
    }
    return lines;
}

static size_t take_lines(char *text, size_t indent)
{
    size_t lines = findings_text_lines(text, indent);
    free(text);
    return lines;
}

static size_t room_of(FILE *out)
{
    return path_text_form(false, TEXT_COLUMN, out).width;
}

static void print_label(const char *label, FILE *out)
{
    fprintf(out, "  %-*s", TEXT_COLUMN - 2, label);
}

/* A new string: with its packages if there is room for them. */
static char *fit_name(const char *name, size_t room)
{
    return layout_name(name, layout_measure(name) <= room ? LAYOUT_WHOLE : LAYOUT_BARE, room);
}

/* Outside the heap the way down is long, and says little: what the site called will do, or the native function. */
static size_t telling_frame(const struct string_list *inner)
{
    size_t at = 0;
    while (at + 1 < inner->count && (!strstr(inner->items[at], ".so") || strstr(inner->items[at], ".0x")))
        at++;
    return at;
}

/* The class, and on one line the way from the site down to the frame that allocates it. */
static void print_allocation(const struct finding_view *finding, FILE *out)
{
    size_t room = room_of(out);
    struct census_path way = {0};
    for (size_t i = finding->inner.count; i-- > 0;) {
        if (finding->facts.kind == FINDING_HEAP ? i == 0 || !finding_view_is_glue(finding->inner.items[i])
                                                : i == telling_frame(&finding->inner))
            string_list_add(&way.links, layout_name(finding->inner.items[i], LAYOUT_BARE, room));
    }
    print_label(outside_words_verb(finding), out);
    char *class_name = way.links.count > 0 ? layout_name(finding->class_name, LAYOUT_BARE, room / 2)
                                           : fit_name(finding->class_name, room);
    fputs(class_name, out);
    if (way.links.count > 0) {
        room -= layout_measure(class_name) + strlen(" in ");
        char *whole = path_words_take(way, path_words_form(room)), *cut = layout_name(whole, LAYOUT_WHOLE, room);
        fprintf(out, " in %s", cut);
        free(whole);
        free(cut);
    }
    fputc('\n', out);
    free(class_name);
}

/* A flag for each frame. The nearest caller comes first, then the program's own, and then a few of the others. */
static bool *choose_callers(const struct finding_view *finding, size_t most)
{
    const struct string_list *stack = &finding->stack;
    bool *chosen = memory_new(stack->count, sizeof *chosen);
    size_t count = 0, foreign = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 1; i < stack->count && count < most; i++) {
            bool own = finding->codes[i] >= finding->codes[0];
            bool repeats = count > 0 && strcmp(stack->items[i], stack->items[i - 1]) == 0;
            if (chosen[i] || repeats || finding_view_is_glue(stack->items[i]) ||
                (!own && count > 0 && (pass == 0 || foreign == FOREIGN_CALLERS_MOST)))
                continue;
            chosen[i] = true;
            count++;
            foreign += !own;
        }
    }
    return chosen;
}

/* Each line also counts the frames that are left out after it. */
static void print_callers(const struct finding_view *finding, size_t most, FILE *out)
{
    const struct string_list *stack = &finding->stack;
    bool *chosen = choose_callers(finding, most);
    const char *label = "called by";
    for (size_t i = 1, next; i < stack->count; i = next) {
        size_t skipped = 0;
        for (next = i + 1; next < stack->count && !chosen[next]; next++)
            skipped += !finding_view_is_glue(stack->items[next]);
        if (!chosen[i])
            continue;
        struct words more = {""};
        if (skipped > 0)
            more = units_words(" (%zu%s more)", skipped, next == stack->count && finding->truncated ? " or" : "");
        char *frame = fit_name(stack->items[i], room_of(out) - strlen(more.text));
        print_label(label, out);
        fprintf(out, "%s%s\n", frame, more.text);
        free(frame);
        label = "";
    }
    free(chosen);
}

static struct census_path copy_path(const struct census_path *path)
{
    struct census_path copy = {.holder = path->holder, .root = path->root};
    for (size_t i = 0; i < path->links.count; i++)
        string_list_add(&copy.links, memory_format("%s", path->links.items[i]));
    return copy;
}

static void print_finding(const struct finding_view *finding, size_t number, size_t callers, FILE *out)
{
    char *title = finding_words_title(finding), *size = finding_words_size(finding);
    fputc('\n', out);
    layout_paragraph(out, 2, "%s%s", number > 0 ? units_words("%zu. ", number).text : "", title);
    layout_paragraph(out, TEXT_COLUMN, "  %-*s%s", TEXT_COLUMN - 2, "size", size);
    if (finding->holder.links.count > 0) {
        print_label("held by", out);
        path_text_take(copy_path(&finding->holder), false, TEXT_COLUMN, out);
    }
    if (finding->class_name)
        print_allocation(finding, out);
    print_callers(finding, callers, out);
    char *advice = outside_words_advice(finding);
    if (advice)
        layout_paragraph(out, TEXT_COLUMN, "  %-*s%s", TEXT_COLUMN - 2, "note", advice);
    free(advice);
    free(title);
    free(size);
}

/* As path_text_take breaks it. */
static size_t holder_lines(const struct census_path *path)
{
    struct path_form form = path_words_form(COLUMNS - TEXT_COLUMN);
    if (path->links.count == 0 || take_lines(path_words_join(&path->links, form), TEXT_COLUMN) == 1)
        return path->links.count > 0;
    size_t lines = 0, bounds[] = {0, path->holder, path->links.count};
    for (size_t part = path->holder == 0; part < 2; part++) {
        size_t indent = TEXT_COLUMN + (part == 0 ? strlen("from ") : 0);
        struct string_list links =
            path_words_shorten(path, bounds[part], bounds[part + 1], path_words_form(COLUMNS - indent));
        lines += take_lines(path_words_join(&links, form), indent);
        string_list_clear(&links);
    }
    return lines;
}

/* With its blank line and one caller. */
static size_t least_lines(const struct finding_view *finding)
{
    return 1 + take_lines(finding_words_title(finding), strlen("1. ")) +
           take_lines(finding_words_size(finding), TEXT_COLUMN) + holder_lines(&finding->holder) +
           take_lines(outside_words_advice(finding), TEXT_COLUMN) + (finding->class_name != NULL) +
           (finding_view_caller(finding) != NULL);
}

static void print_rest(const struct finding_views *findings, size_t shown, FILE *out)
{
    size_t growing = findings->growing > shown ? findings->growing - shown : 0;
    size_t stopped = findings->count - shown - growing;
    struct leaks_rate rate = {0};
    for (const struct finding_view *at = findings->items + shown; at < findings->items + findings->growing; at++)
        rate = (struct leaks_rate){rate.bytes_per_hour + at->facts.rate.bytes_per_hour,
                                   hypot(rate.error, at->facts.rate.error)};
    fputc('\n', out);
    if (growing > 0)
        layout_paragraph(out, 0, "%zu more %s%s%s; 'leaks --sites' shows all.", growing,
                         growing == 1 ? "grows" : "grow", finding_words_by(rate, findings->items->window_ms).text,
                         stopped > 0 ? units_words(", and %zu stopped", stopped).text : "");
    else
        layout_paragraph(out, 0, "%zu more stopped growing; 'leaks --sites' shows all.", stopped);
}

void findings_text_print(const struct finding_views *findings, size_t lines, FILE *out)
{
    /* A cache that has filled has stopped too, so such findings get a block only where nothing else does. */
    size_t wanted = lines == SIZE_MAX       ? findings->count
                    : findings->growing > 0 ? findings->growing
                                            : findings->count > 0;
    size_t shown = 0, used = 0;
    for (; shown < wanted; shown++) {
        size_t more = least_lines(&findings->items[shown]), rest = shown + 1 < findings->count ? 2 : 0;
        if (shown > 0 && used + more + rest > lines)
            break;
        used += more;
    }
    used += shown < findings->count ? 2 : 0;
    size_t spare = shown > 0 && lines > used ? (lines - used) / shown : 0;
    for (size_t i = 0; i < shown; i++)
        print_finding(&findings->items[i], shown > 1 ? i + 1 : 0, spare < CALLERS_MOST ? 1 + spare : CALLERS_MOST, out);
    if (shown < findings->count)
        print_rest(findings, shown, out);
}
