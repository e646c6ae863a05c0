#include "tools/cli/layout.h"

#include "profile/util/memory.h"
#include "wire/quantity.h"

#include <fnmatch.h>
#include <langinfo.h>
#include <locale.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <unistr.h>
#include <uniwidth.h>

enum {
    USUAL_WIDTH = 80
};

size_t layout_width(FILE *out)
{
    struct winsize window;
    if (ioctl(fileno(out), TIOCGWINSZ, &window) == 0 && window.ws_col > 0)
        return window.ws_col;
    const char *text = getenv("COLUMNS");
    uint64_t columns = 0;
    if (text && wire_parse_count(text, LAYOUT_UNLIMITED, &columns) && columns > 0)
        return columns;
    return isatty(fileno(out)) ? USUAL_WIDTH : LAYOUT_UNLIMITED;
}

bool layout_has_unicode(void)
{
    locale_t locale = newlocale(LC_CTYPE_MASK, "", (locale_t)0);
    if (!locale)
        return false;
    bool unicode = strcmp(nl_langinfo_l(CODESET, locale), "UTF-8") == 0;
    freelocale(locale);
    return unicode;
}

size_t layout_measure(const char *text)
{
    return (size_t)u8_strwidth((const uint8_t *)text, "UTF-8");
}

/* Steps over one character, and returns its width. */
static size_t advance(const char **text)
{
    const uint8_t *start = (const uint8_t *)*text;
    int size = u8_mbtouc(&(ucs4_t){0}, start, strlen(*text));
    *text += size;
    return (size_t)u8_width(start, (size_t)size, "UTF-8");
}

/*
 * The length, with its dot, of the package that `name` starts with, or 0. A frame keeps its class and method, and a
 * file's name (a library's, or the jar that a JVM is named after) has no package.
 */
static size_t package_length(const char *name)
{
    const char *dot = strchr(name, '.');
    if (!dot || fnmatch("*.[jw]ar", name, 0) == 0 || fnmatch("*.so", name, 0) == 0 || fnmatch("*.so.*", name, 0) == 0 ||
        *name < 'a' || *name > 'z' || (strchr(dot, ':') && !strchr(dot + 1, '.')))
        return 0;
    return (size_t)(dot - name) + 1;
}

/* Keeps more of the end, which has the method and the line. */
static char *cut_middle(const char *text, size_t width)
{
    size_t left = layout_measure(text), room = width > 0 ? width - 1 : 0, head_width = 0;
    const char *head_end = text;
    for (const char *next = text; *next; head_end = next) {
        size_t step = advance(&next);
        if (head_width + step > room * 2 / 5)
            break;
        head_width += step;
    }
    const char *tail = text;
    while (head_width + left > room)
        left -= advance(&tail);
    return memory_format("%.*s…%s", (int)(head_end - text), text, tail);
}

char *layout_name(const char *name, enum layout_packages packages, size_t width)
{
    char *text = memory_new(strlen(name) + 1, 1), *end = text;
    for (; packages != LAYOUT_WHOLE && package_length(name) > 0; name += package_length(name)) {
        if (packages == LAYOUT_INITIALS) {
            *end++ = *name;
            *end++ = '.';
        }
    }
    memcpy(end, name, strlen(name) + 1);
    if (layout_measure(text) <= width)
        return text;
    char *cut = cut_middle(text, width);
    free(text);
    return cut;
}

void layout_paragraph(FILE *out, size_t indent, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        memory_exhausted();
    va_end(arguments);
    size_t width = layout_width(out), column = 0;
    for (char *rest = text; rest;) {
        bool first = rest == text;
        const char *word = strsep(&rest, " ");
        size_t length = layout_measure(word);
        if (column > indent && column + 1 + length > width) {
            fprintf(out, "\n%*s", (int)indent, "");
            column = indent;
        } else if (!first) {
            fputc(' ', out);
            column++;
        }
        fputs(word, out);
        column += length;
    }
    fputc('\n', out);
    free(text);
}
