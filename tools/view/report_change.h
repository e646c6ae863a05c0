/* The result of `report OLD NEW`: the changes in live and in allocated bytes, and which of the two matters more. */
#ifndef TOOLS_VIEW_REPORT_CHANGE_H
#define TOOLS_VIEW_REPORT_CHANGE_H

#include "tools/cli/options.h"
#include "tools/view/diff_view.h"

struct report_change {
    struct diff_view live, allocated;
    bool has_live;         /* both sides know their live bytes */
    bool allocation_leads; /* it changed more, or nothing else did */
    struct notes notes;    /* of both */
};

struct report_change report_change_open(const struct profile *before, const struct profile *after,
                                        const struct options *options);
void report_change_close(struct report_change *change);

/* The first row from `row` on that changed by more than its error, or NULL. */
const struct diff_row *report_change_next_clear(const struct diff_view *view, const struct diff_row *row);

/* A new string, which opens with the largest change. */
char *report_change_sentence(const struct report_change *change);

#endif
