/* Fits UTF-8 text to a terminal. Widths are in columns. */
#ifndef TOOLS_CLI_LAYOUT_H
#define TOOLS_CLI_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

enum {
    LAYOUT_UNLIMITED = 1 << 20
};

/* The terminal's, else $COLUMNS, else LAYOUT_UNLIMITED. */
size_t layout_width(FILE *out);

/* Whether the user's locale is a UTF-8 one. */
bool layout_has_unicode(void);

size_t layout_measure(const char *text);

enum layout_packages {
    LAYOUT_WHOLE,    /* com.acme.Cache.put:42 */
    LAYOUT_INITIALS, /* c.a.Cache.put:42 */
    LAYOUT_BARE,     /* Cache.put:42 */
};

/* A new string: a class or frame with its packages in that form, and its middle cut if it is still over `width`. */
char *layout_name(const char *name, enum layout_packages packages, size_t width);

/* Prints a paragraph, broken between words. The lines after the first are indented. */
void layout_paragraph(FILE *out, size_t indent, const char *format, ...) __attribute__((format(printf, 3, 4)));

#endif
