/* Sets the samples' total beside the JVM's used heap, and explains the gap. */
#ifndef TOOLS_NOTES_HEAP_GAP_NOTE_H
#define TOOLS_NOTES_HEAP_GAP_NOTE_H

#include "profile/query/summary.h"
#include "tools/notes/notes.h"

/* Adds nothing if the summary has no figure for the heap. */
void heap_gap_note_add(struct notes *notes, const struct summary *summary);

#endif
