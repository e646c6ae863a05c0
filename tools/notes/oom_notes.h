/* What the views say about a JVM that ran out of memory, or may have. */
#ifndef TOOLS_NOTES_OOM_NOTES_H
#define TOOLS_NOTES_OOM_NOTES_H

#include "profile/query/summary.h"
#include "tools/notes/notes.h"

/* Whether the profile ends in a loss or an OutOfMemoryError. Then what filled the heap may still be young. */
bool oom_notes_ended_suddenly(const struct jvm_info *facts);

void oom_notes_add(struct notes *notes, const struct summary *summary);

#endif
