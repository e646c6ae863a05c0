#include "tools/notes/path_words.h"

#include "profile/util/memory.h"
#include "tools/cli/layout.h"

#include <stdlib.h>
#include <string.h>

struct choice {
    const struct string_list *links;
    size_t first, end;
    struct path_form form;
    bool *kept;
};

struct path_form path_words_form(size_t width)
{
    return (struct path_form){width, layout_has_unicode()};
}

const char *path_words_arrow(struct path_form form)
{
    return form.unicode ? "→" : "->";
}

char *path_words_join(const struct string_list *links, struct path_form form)
{
    char *text = memory_format("%s", links->count > 0 ? links->items[0] : "");
    for (size_t i = 1; i < links->count; i++) {
        char *longer = memory_format("%s %s %s", text, path_words_arrow(form), links->items[i]);
        free(text);
        text = longer;
    }
    return text;
}

static struct string_list kept_links(const struct choice *choice)
{
    struct string_list links = {0};
    for (size_t i = choice->first; i < choice->end; i++) {
        /* A gap is no shorter than the one element that it would stand for. */
        if (choice->kept[i] ||
            (choice->kept[i - 1] && choice->kept[i + 1] && strcmp(choice->links->items[i], "[]") == 0))
            string_list_add(&links, memory_format("%s", choice->links->items[i]));
        else if (choice->kept[i - 1])
            string_list_add(&links, memory_format("%s", choice->form.unicode ? "…" : "..."));
    }
    return links;
}

/* Keeps one more link, if all then still fit. */
static bool try_to_keep(struct choice *choice, size_t link)
{
    if (choice->kept[link])
        return true;
    choice->kept[link] = true;
    struct string_list links = kept_links(choice);
    char *text = path_words_join(&links, choice->form);
    choice->kept[link] = layout_measure(text) <= choice->form.width;
    free(text);
    string_list_clear(&links);
    return choice->kept[link];
}

struct string_list path_words_shorten(const struct census_path *path, size_t first, size_t end, struct path_form form)
{
    struct choice choice = {&path->links, first, end, form, memory_new(path->links.count, sizeof(bool))};
    size_t holder = path->holder >= first && path->holder < end ? path->holder : end - 1;
    choice.kept[first] = choice.kept[holder] = choice.kept[end - 1] = true;
    /* A loop, or the mark of a rest, means little without the link that it follows. */
    for (size_t i = end - 1; i > first && *path->links.items[i] == '('; i--)
        choice.kept[i - 1] = true;
    /* The links that lead to the holder say whose it is, and the nearest say the most. */
    for (size_t i = holder; i > first && try_to_keep(&choice, i - 1); i--)
        continue;
    for (size_t i = holder + 1; i < end && try_to_keep(&choice, i); i++)
        continue;
    for (size_t i = first + 1; i < holder && try_to_keep(&choice, i); i++)
        continue;
    struct string_list links = kept_links(&choice);
    free(choice.kept);
    return links;
}

char *path_words_line(const struct census_path *path, struct path_form form)
{
    struct string_list links = path_words_shorten(path, 0, path->links.count, form);
    char *text = path_words_join(&links, form);
    string_list_clear(&links);
    return text;
}

char *path_words_take(struct census_path path, struct path_form form)
{
    char *text = path_words_line(&path, form);
    string_list_clear(&path.links);
    return text;
}
