#include "tools/text/holders_text.h"

#include "profile/holders/holders_path.h"
#include "tools/cli/layout.h"
#include "tools/cli/units.h"
#include "tools/text/path_text.h"
#include "tools/text/subject_text.h"

enum {
    SHARE_WIDTH = 5,
    PATH_COLUMN = SHARE_WIDTH + 2,
};

static void print_chain(const struct holders *holders, const struct holders_chain *chain, FILE *out)
{
    struct string_list path = holders_path(holders, chain, HOLDERS_BRIEF);
    fprintf(out, "%*s  ", SHARE_WIDTH, units_share(chain->held.bytes, holders->sites[chain->site].live.bytes).text);
    path_text_links(&path, PATH_COLUMN, out);
    string_list_clear(&path);
}

static void print_site(const struct holders *holders, uint32_t index, size_t most, FILE *out)
{
    const struct holders_site *site = &holders->sites[index];
    fprintf(out, "%s %s   %s\n", holders_text(holders, site->site), holders_text(holders, site->class_name),
            units_sum(&site->live, &site->basis).text);
    size_t count = 0;
    for (size_t i = 0; i < holders->chain_count; i++) {
        if (holders->chains[i].site == index && count++ < most)
            print_chain(holders, &holders->chains[i], out);
    }
    if (count > most)
        layout_paragraph(out, PATH_COLUMN, "%*s(%zu more; -n of 'heapsamplectl holders' shows them)", PATH_COLUMN, "",
                         count - most);
    if (site->unreachable.samples > 0)
        layout_paragraph(out, PATH_COLUMN, "%*s  holder not found", SHARE_WIDTH,
                         units_share(site->unreachable.bytes, site->live.bytes).text);
}

void holders_text_print(const struct holders_view *view, size_t most_chains, FILE *out)
{
    const struct holders *holders = view->holders;
    layout_paragraph(out, 0, "Holders, as searched at %s:", units_time(holders->time_ms).text);
    for (uint32_t site = 0; site < holders->site_count; site++) {
        fputc('\n', out);
        print_site(holders, site, most_chains, out);
    }
    fputc('\n', out);
    subject_text_notes(&view->notes, out);
}
