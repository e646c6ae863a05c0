/* Whose heap a view shows: one JVM's, or the sum of several. */
#ifndef TOOLS_VIEW_SUBJECT_H
#define TOOLS_VIEW_SUBJECT_H

#include "profile/query/fleet.h"
#include "tools/notes/notes.h"

struct subject {
    struct summary *summary;
    const struct fleet *fleet; /* NULL for one JVM */
    char *alarm;               /* see alarm.h; NULL when all is well */
};

/* `fleet` is NULL unless the profile is its sum, and must outlast the subject. */
struct subject subject_open(const struct profile *profile, const struct fleet *fleet);

/* One JVM, without its profile. Takes over the summary. */
struct subject subject_of_summary(struct summary *summary);

void subject_close(struct subject *subject);

/* Adds the total beside the used heap, and then the caveats. */
void subject_add_notes(struct notes *notes, const struct subject *subject);

/* A new string: the alarm, if there is one, and then the sentence. */
char *subject_alarm_first(const struct subject *subject, const char *sentence);

#endif
