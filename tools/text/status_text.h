/* `status` in a terminal. */
#ifndef TOOLS_TEXT_STATUS_TEXT_H
#define TOOLS_TEXT_STATUS_TEXT_H

#include "tools/view/subject.h"

#include <stdio.h>

void status_text_print(const struct subject *subject, FILE *out);

#endif
