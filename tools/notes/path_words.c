#include "tools/notes/path_words.h"

#include "profile/util/memory.h"
#include "tools/cli/layout.h"

#include <stdlib.h>

const char *path_words_arrow(void)
{
    return layout_has_unicode() ? "→" : "->";
}

char *path_words_join(const struct string_list *links)
{
    const char *arrow = path_words_arrow();
    char *text = memory_format("%s", links->count > 0 ? links->items[0] : "");
    for (size_t i = 1; i < links->count; i++) {
        char *longer = memory_format("%s %s %s", text, arrow, links->items[i]);
        free(text);
        text = longer;
    }
    return text;
}

static struct string_list kept_links(const struct census_path *path, size_t first, size_t end, const bool *kept)
{
    struct string_list links = {0};
    for (size_t i = first; i < end; i++) {
        if (kept[i])
            string_list_add(&links, memory_format("%s", path->links.items[i]));
        else if (kept[i - 1])
            string_list_add(&links, memory_format("%s", layout_has_unicode() ? "…" : "..."));
    }
    return links;
}

/* Keeps one more link, if it then all still fits. */
static bool try_to_keep(const struct census_path *path, size_t first, size_t end, bool *kept, size_t link, size_t width)
{
    bool was_kept = kept[link];
    kept[link] = true;
    struct string_list links = kept_links(path, first, end, kept);
    char *text = path_words_join(&links);
    kept[link] = was_kept || layout_measure(text) <= width;
    free(text);
    string_list_clear(&links);
    return kept[link];
}

struct string_list path_words_shorten(const struct census_path *path, size_t first, size_t end, size_t width)
{
    bool *kept = memory_new(path->links.count, sizeof *kept);
    size_t holder = path->holder >= first && path->holder < end ? path->holder : end - 1;
    kept[first] = kept[holder] = kept[end - 1] = true;
    /* The links that lead to the holder say whose it is, and the nearest say the most. */
    for (size_t i = holder; i > first && try_to_keep(path, first, end, kept, i - 1, width); i--)
        continue;
    for (size_t i = holder + 1; i < end && try_to_keep(path, first, end, kept, i, width); i++)
        continue;
    for (size_t i = first + 1; i < holder && try_to_keep(path, first, end, kept, i, width); i++)
        continue;
    struct string_list links = kept_links(path, first, end, kept);
    free(kept);
    return links;
}

char *path_words_take(struct census_path path, size_t width)
{
    struct string_list links = path_words_shorten(&path, 0, path.links.count, width);
    char *text = path_words_join(&links);
    string_list_clear(&links);
    string_list_clear(&path.links);
    return text;
}
