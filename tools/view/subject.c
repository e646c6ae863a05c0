#include "tools/view/subject.h"

#include "profile/util/memory.h"
#include "tools/notes/alarm.h"
#include "tools/notes/caveats.h"
#include "tools/notes/heap_gap_note.h"
#include "tools/notes/outside_notes.h"

#include <stdlib.h>

struct subject subject_of_summary(struct summary *summary)
{
    return (struct subject){.summary = summary, .alarm = alarm_of_jvm(summary)};
}

struct subject subject_open(const struct profile *profile, const struct fleet *fleet)
{
    if (!fleet)
        return subject_of_summary(summary_of(profile));
    return (struct subject){fleet_summary(fleet, profile), fleet, alarm_of_fleet(fleet)};
}

void subject_close(struct subject *subject)
{
    summary_free(subject->summary);
    free(subject->alarm);
}

void subject_add_notes(struct notes *notes, const struct subject *subject)
{
    if (*subject->summary->facts.kind) {
        outside_notes_of_kind(notes, subject->summary);
        return;
    }
    heap_gap_note_add(notes, subject->summary);
    if (subject->fleet)
        caveats_of_fleet(notes, subject->fleet, subject->summary);
    else
        caveats_of_jvm(notes, subject->summary);
}

char *subject_alarm_first(const struct subject *subject, const char *sentence)
{
    return subject->alarm ? memory_format("%s %s", subject->alarm, sentence) : memory_format("%s", sentence);
}
