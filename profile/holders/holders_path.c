#include "profile/holders/holders_path.h"

#include "profile/model/profile.h"

/* A variable and its thread are two links, and one root. Returns the variable's link, or NULL. */
static const struct holders_link *variable_of(const struct holders *holders, const struct holders_chain *chain)
{
    const struct holders_link *links = &holders->links[chain->first];
    if (chain->length > 1 && links[0].kind == WIRE_LINK_THREAD && links[1].kind == WIRE_LINK_LOCAL)
        return &links[1];
    bool local = links[0].kind == WIRE_LINK_THREAD_LOCAL || links[0].kind == WIRE_LINK_LOCAL;
    return chain->length > 1 && local && links[1].kind == WIRE_LINK_THREAD ? &links[0] : NULL;
}

struct string_list holders_path(const struct holders *holders, const struct holders_chain *chain,
                                enum holders_style style)
{
    const struct holders_link *links = &holders->links[chain->first], *variable = variable_of(holders, chain);
    struct string_list path = {0};
    if (variable) {
        const char *thread = holders_text(holders, links[variable == links].text);
        link_words_add(&path, (struct link){variable->kind, holders_text(holders, variable->text), thread, ""}, style);
    }
    for (uint32_t i = 0; i < chain->length; i++) {
        if (!variable || i > 1)
            link_words_add(&path, (struct link){links[i].kind, holders_text(holders, links[i].text), "", ""}, style);
        link_words_add_loop(&path, holders_text(holders, links[i].loop), style);
    }
    return path;
}

static const char *root_kind(const struct holders *holders, const struct holders_chain *chain)
{
    const struct holders_link *variable = variable_of(holders, chain);
    return link_words_root(variable ? variable->kind : holders->links[chain->first].kind);
}

static json_t *bytes_json(const struct estimate *sum)
{
    return json_integer(estimate_round(sum->bytes));
}

static json_t *error_json(const struct estimate *sum, struct estimate basis)
{
    return json_integer(estimate_round(estimate_error(sum, &basis)));
}

static json_t *live_json(const struct holders *holders, const struct holders_site *site, const struct estimate *live,
                         struct estimate basis)
{
    return json_pack("{s:s, s:s, s:I, s:o, s:o}", "site", holders_text(holders, site->site), "class",
                     holders_text(holders, site->class_name), "samples", (json_int_t)live->samples, "live_bytes",
                     bytes_json(live), "live_bytes_error", error_json(live, basis));
}

static json_t *site_json(const struct holders *holders, const struct holders_site *site)
{
    json_t *json = live_json(holders, site, &site->live, site->basis);
    json_object_update_new(json,
                           json_pack("{s:I, s:o, s:o}", "searched_samples", (json_int_t)site->drawn.samples,
                                     "unreachable_bytes", bytes_json(&site->unreachable), "unreachable_bytes_error",
                                     error_json(&site->unreachable, holders_basis(site))));
    return json;
}

static json_t *row_json(const struct holders *holders, const struct holders_chain *chain)
{
    const struct holders_site *site = &holders->sites[chain->site];
    json_t *json = live_json(holders, site, &chain->held, holders_basis(site));
    double share = chain->held.bytes < site->live.bytes ? chain->held.bytes / site->live.bytes : 1;
    struct string_list path = holders_path(holders, chain, HOLDERS_FULL);
    json_object_update_new(json, json_pack("{s:f, s:o, s:s, s:b, s:b}", "share", share, "path", string_list_json(&path),
                                           "root", root_kind(holders, chain), "soft", holders_is_soft(holders, chain),
                                           "complete", holders_is_complete(holders, chain)));
    string_list_clear(&path);
    return json;
}

static json_t *walk_json(const struct holders_walk *walk)
{
    static const char *const ends[] = {
        [HOLDERS_END_DONE] = "done",
        [HOLDERS_END_PAUSE] = "pause",
        [HOLDERS_END_MEMORY] = "memory",
        [HOLDERS_END_PASSES] = "passes",
    };
    return json_pack("{s:I, s:I, s:I, s:s}", "pauses", (json_int_t)walk->pauses, "longest_pause_ms",
                     (json_int_t)((walk->longest_pause_us + 999) / 1000), "total_pause_ms",
                     (json_int_t)((walk->total_pause_us + 999) / 1000), "end",
                     walk->end <= HOLDERS_END_PASSES ? ends[walk->end] : "other");
}

json_t *holders_json(const struct holders *holders, size_t most_rows)
{
    json_t *sites = json_array(), *rows = json_array();
    for (uint32_t i = 0; i < holders->site_count; i++)
        json_array_append_new(sites, site_json(holders, &holders->sites[i]));
    for (size_t i = 0; i < holders->chain_count && i < most_rows; i++)
        json_array_append_new(rows, row_json(holders, &holders->chains[i]));
    return json_pack("{s:I, s:b, s:o, s:o, s:o}", "searched_ms", (json_int_t)holders->time_ms, "includes_young",
                     holders->young, "walk", walk_json(&holders->walk), "sites", sites, "rows", rows);
}
