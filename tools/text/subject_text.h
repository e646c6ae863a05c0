/* What stands above and below every view in a terminal. */
#ifndef TOOLS_TEXT_SUBJECT_TEXT_H
#define TOOLS_TEXT_SUBJECT_TEXT_H

#include "tools/view/subject.h"

#include <stdio.h>

/* Whose heap it is, and then the alarm. */
void subject_text_heading(const struct subject *subject, FILE *out);

/* Nothing when all is well. */
void subject_text_alarm(const struct subject *subject, FILE *out);

void subject_text_notes(const struct notes *notes, FILE *out);

#endif
