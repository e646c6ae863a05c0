#include "tools/text/garbage_text.h"

#include "tools/cli/layout.h"
#include "tools/notes/caveats.h"
#include "tools/text/ranking_text.h"
#include "tools/text/subject_text.h"

#include <inttypes.h>

void garbage_text_print(const struct garbage_view *view, FILE *out)
{
    static const struct ranking_text_column columns[] = {
        {&column_garbage, .kind = TABLE_NUMBER},
        {&column_share, .kind = TABLE_EXTRA},
        {&column_deaths, .kind = TABLE_EXTRA},
        {&column_lifetime, .kind = TABLE_NUMBER},
        {0},
    };
    const struct profile *profile = view->ranking.profile;
    const struct jvm_info *facts = &profile->facts;
    const struct estimate *total = &view->ranking.whole.garbage;
    subject_text_heading(&view->subject, out);
    if (total->samples == 0)
        layout_paragraph(out, 0, "No garbage: %s.",
                         !jvm_info_is_examined(facts) ? caveats[CAVEAT_UNCOLLECTED].fact
                                                      : "no sample has been found dead");
    else if (view->ranking.grouping.order == GROUP_RECENT)
        layout_paragraph(out, 2, "What died last: %s, from the last %" PRIu64 " samples found dead",
                         units_sum(total, total).text, total->samples);
    else
        layout_paragraph(out, 2, "What dies most: %s collected in %s, from %" PRIu64 " samples",
                         units_sum(&profile->collected, &profile->collected).text,
                         units_duration((double)(facts->time_ms - facts->totals_since_ms)).text, total->samples);
    ranking_text_filter(&view->ranking, out);
    ranking_text_table(&view->ranking, columns, out);
    subject_text_notes(&view->notes, out);
}
