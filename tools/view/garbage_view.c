#include "tools/view/garbage_view.h"

enum {
    USUAL_ROWS = 20
};

struct garbage_view garbage_view_open(const struct profile *profile, const struct options *options)
{
    enum group_order order = options->text[OPTION_RECENT] ? GROUP_RECENT : GROUP_FREQUENT;
    struct garbage_view view = {
        .subject = subject_open(profile, NULL),
        .ranking = ranking_open(profile, options_grouping(options, order), options_most_rows(options, USUAL_ROWS)),
    };
    subject_add_notes(&view.notes, &view.subject);
    ranking_add_notes(&view.notes, &view.ranking);
    return view;
}

void garbage_view_close(struct garbage_view *view)
{
    subject_close(&view->subject);
    ranking_close(&view->ranking);
    notes_clear(&view->notes);
}
