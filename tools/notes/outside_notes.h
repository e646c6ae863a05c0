/* What the views say of the memory outside the heap. */
#ifndef TOOLS_NOTES_OUTSIDE_NOTES_H
#define TOOLS_NOTES_OUTSIDE_NOTES_H

#include "profile/query/summary.h"
#include "tools/notes/notes.h"

#define OUTSIDE_NOTES_REMEDIES                                                                                         \
    "With glibc, MALLOC_ARENA_MAX=2 makes it keep less, and 'jcmd PID System.trim_native_heap' or "                    \
    "-XX:TrimNativeHeapInterval gives it back; jemalloc does that by itself."

/* For a summary of direct or native memory. */
void outside_notes_of_kind(struct notes *notes, const struct summary *summary);

/* For the parts of the resident size. */
void outside_notes_of_parts(struct notes *notes, const struct jvm_info *facts);

/* For a JVM that was lost. Returns whether it was near its container's limit, and then says which part had grown. */
bool outside_notes_of_kill(struct notes *notes, const struct jvm_info *facts);

#endif
