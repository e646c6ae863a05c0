/* `diagnose` in a terminal, on one screen. */
#ifndef TOOLS_TEXT_DIAGNOSE_TEXT_H
#define TOOLS_TEXT_DIAGNOSE_TEXT_H

#include "tools/view/diagnose_view.h"

void diagnose_text_print(const struct diagnose_view *view, FILE *out);

#endif
