/* Sets a view's total beside the JVM's used heap, and explains the gap. */
#ifndef TOOLS_NOTES_HEAP_GAP_NOTE_H
#define TOOLS_NOTES_HEAP_GAP_NOTE_H

#include <jansson.h>
#include <stdio.h>

/* Prints one paragraph, or nothing if the summary has no figure for the heap. */
void heap_gap_print(const json_t *summary, FILE *out);

#endif
