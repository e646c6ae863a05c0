#include "tools/text/subject_text.h"

#include "profile/util/memory.h"
#include "tools/cli/layout.h"
#include "tools/cli/units.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    FRAME_INDENT = 8
};

static void print_jvm(const struct jvm_info *facts, const char *heap, FILE *out)
{
    char *rest =
        memory_format("(pid %" PRId64 ", Java %s, %s): %s", facts->pid, facts->java_version, facts->state, heap);
    size_t width = layout_width(out);
    bool crowded = layout_measure(facts->name) + 1 + layout_measure(rest) > width;
    char *name = layout_name(facts->name, crowded ? LAYOUT_BARE : LAYOUT_WHOLE, width);
    layout_paragraph(out, 2, "%s %s", name, rest);
    free(name);
    free(rest);
}

void subject_text_heading(const struct subject *subject, FILE *out)
{
    const struct jvm_info *facts = &subject->summary->facts;
    struct words heap = units_words("heap %s used of %s", units_size((double)facts->heap_used_bytes).text,
                                    units_size((double)facts->heap_max_bytes).text);
    if (subject->fleet)
        layout_paragraph(out, 2, "%zu JVMs%s%s, summed: %s", subject->fleet->count, *facts->name ? " of " : "",
                         facts->name, heap.text);
    else
        print_jvm(facts, heap.text, out);
    subject_text_alarm(subject, out);
}

void subject_text_alarm(const struct subject *subject, FILE *out)
{
    if (subject->alarm)
        layout_paragraph(out, 0, "%s", subject->alarm);
}

void subject_text_notes(const struct notes *notes, FILE *out)
{
    for (size_t i = 0; i < notes->count; i++) {
        const struct note *note = &notes->items[i];
        layout_paragraph(out, strlen(note->label) + 2, "%s: %s", note->label, note->text);
        for (size_t frame = 0; frame < note->frames.count; frame++)
            layout_paragraph(out, FRAME_INDENT, "%*s%s", FRAME_INDENT, "", note->frames.items[frame]);
    }
}
