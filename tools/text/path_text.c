#include "tools/text/path_text.h"

#include "profile/util/memory.h"
#include "tools/cli/layout.h"

#include <stdlib.h>
#include <string.h>

enum {
    WIDEST = 132, /* in a pipe too: a path of thirty links hides its holder however wide the line may be */
    NARROWEST_ROOM = 20,
};

struct path_form path_text_form(bool whole, size_t indent, FILE *out)
{
    size_t width = layout_width(out) < WIDEST ? layout_width(out) : WIDEST;
    size_t room = width > indent + NARROWEST_ROOM ? width - indent : NARROWEST_ROOM;
    return path_words_form(whole ? LAYOUT_UNLIMITED : room);
}

/* Returns the new column. A link that is too long for a line, as with a thread's name, breaks between its words. */
static size_t print_link(const char *link, size_t column, size_t indent, FILE *out)
{
    for (const char *word = link; *word;) {
        char *text = memory_format("%.*s", (int)(1 + strcspn(word + 1, " ")), word);
        if (word > link && column + layout_measure(text) > layout_width(out)) {
            column = indent + 1;
            fprintf(out, "\n%*s", (int)column, "");
        }
        fputs(text, out);
        column += layout_measure(text);
        word += strlen(text);
        free(text);
    }
    return column;
}

void path_text_links(const struct string_list *links, size_t indent, FILE *out)
{
    const char *arrow = path_words_arrow(path_words_form(0));
    size_t column = indent, between = layout_measure(arrow) + 2;
    for (size_t i = 0; i < links->count; i++) {
        if (i > 0 && column + between + layout_measure(links->items[i]) > layout_width(out)) {
            column = indent + 1;
            fprintf(out, "\n%*s", (int)column, "");
        }
        if (i > 0) {
            fprintf(out, " %s ", arrow);
            column += between;
        }
        column = print_link(links->items[i], column, indent, out);
    }
    fputc('\n', out);
}

static void print_part(const struct census_path *path, size_t first, size_t end, bool whole, size_t indent, FILE *out)
{
    struct string_list links = path_words_shorten(path, first, end, path_text_form(whole, indent, out));
    path_text_links(&links, indent, out);
    string_list_clear(&links);
}

void path_text_take(struct census_path path, bool whole, size_t indent, FILE *out)
{
    static const char from[] = "from ";
    struct path_form form = path_text_form(false, indent, out);
    char *line = path_words_join(&path.links, form);
    size_t split = layout_measure(line) <= form.width ? 0 : path.holder;
    print_part(&path, split, path.links.count, whole, indent, out);
    if (split > 0) {
        fprintf(out, "%*s%s", (int)indent, "", from);
        print_part(&path, 0, split, whole, indent + strlen(from), out);
    }
    free(line);
    string_list_clear(&path.links);
}

void path_text_take_in_order(struct census_path path, bool whole, size_t indent, FILE *out)
{
    print_part(&path, 0, path.links.count, whole, indent, out);
    string_list_clear(&path.links);
}

void path_text_take_remarks(struct string_list remarks, size_t indent, FILE *out)
{
    for (size_t i = 0; i < remarks.count; i++)
        layout_paragraph(out, indent + 2, "%*s%s", (int)indent, "", remarks.items[i]);
    string_list_clear(&remarks);
}
