/* What the views say about a JVM that ran out of memory, or may have. */
#ifndef TOOLS_NOTES_OOM_NOTES_H
#define TOOLS_NOTES_OOM_NOTES_H

#include "profile/model/jvm_info.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* Whether the profile ends in a loss or an OutOfMemoryError. Then what filled the heap may still be young. */
bool ending_was_sudden(const struct jvm_info *facts);

void ending_print_notes(const json_t *summary, FILE *out);

#endif
