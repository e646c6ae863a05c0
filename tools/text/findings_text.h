/* Findings in a terminal. */
#ifndef TOOLS_TEXT_FINDINGS_TEXT_H
#define TOOLS_TEXT_FINDINGS_TEXT_H

#include "tools/view/finding_view.h"

#include <stdio.h>

enum {
    FINDINGS_TEXT_SCREEN = 28 /* lines, for all that a command prints */
};

/* About how many lines a paragraph takes in a terminal of 80 columns. None for NULL. */
size_t findings_text_lines(const char *text, size_t indent);

/*
 * Prints a block for each, after a blank line. To fit so many `lines` of such a terminal it leaves out callers, and
 * then counts the findings that it has no room for. The first is always shown, and with SIZE_MAX all are.
 */
void findings_text_print(const struct finding_views *findings, size_t lines, FILE *out);

#endif
