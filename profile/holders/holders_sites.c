#include "profile/holders/holders_sites.h"

#include "profile/leaks/leaks.h"
#include "profile/model/holders.h"
#include "profile/model/site_index.h"
#include "profile/util/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    USUAL_SITES = 5,
    CANDIDATES = 8,
};

bool holders_sites_take_young(const struct profile *profile)
{
    return !jvm_info_has_live(&profile->facts);
}

static struct group_rows rows_of(const struct profile *profile, const char *app)
{
    bool young = holders_sites_take_young(profile);
    struct group_options options = {.by = GROUP_BY_SITE, .order = young ? GROUP_HELD : GROUP_LIVE, .app = app};
    struct group_rows rows = group_profile(profile, options);
    for (size_t i = 0; i < rows.count; i++)
        rows.items[i].live = group_measure(&rows.items[i], options.order);
    return rows;
}

/* The sites that have `part`, heaviest first; only itself if it is a whole one. The caller clears the set. */
static struct intern sites_with(const struct profile *profile, struct group_rows rows, const char *part,
                                const char *app)
{
    struct intern sites = {0};
    char site[SITE_TEXT_SIZE];
    for (size_t i = 0; i < rows.count; i++) {
        profile_site(profile, rows.items[i].origin, app, site);
        bool whole = strcmp(site, part) == 0;
        if (whole)
            intern_clear(&sites);
        if (strstr(site, part))
            intern_add(&sites, site, strlen(site));
        if (whole)
            break;
    }
    return sites;
}

/* Takes over `sentence`, and returns it with the first of the sites. */
static char *add_candidates(char *sentence, const struct intern *sites)
{
    for (uint32_t i = 0; i < sites->count && i <= CANDIDATES; i++) {
        char *longer = i < CANDIDATES
                           ? memory_format("%s%s %s", sentence, i ? "," : "", (const char *)intern_key(sites, i))
                           : memory_format("%s and %u more", sentence, sites->count - i);
        free(sentence);
        sentence = longer;
    }
    return sentence;
}

/* Writes the one site that the question means, or returns why there is none. */
static char *find_site(const struct profile *profile, struct group_rows rows, struct holders_question question,
                       char site[SITE_TEXT_SIZE])
{
    struct intern sites = sites_with(profile, rows, question.site, question.app);
    char *error = NULL;
    if (sites.count == 1) {
        stpcpy(site, intern_key(&sites, 0));
    } else if (sites.count > 1) {
        error = add_candidates(memory_format("'%s' is in %u sites; give one of", question.site, sites.count), &sites);
    } else {
        sites = sites_with(profile, rows, "", question.app);
        const char *advice = sites.count > 0 ? "give one as 'heapsamplectl top' prints it:" : "nothing was sampled yet";
        error = add_candidates(memory_format("no site has '%s' in its name; %s", question.site, advice), &sites);
    }
    intern_clear(&sites);
    return error;
}

char *holders_sites_check(const struct profile *profile, struct holders_question question)
{
    if (!question.site)
        return NULL;
    char site[SITE_TEXT_SIZE];
    struct group_rows rows = rows_of(profile, question.app);
    char *error = find_site(profile, rows, question, site);
    free(rows.items);
    return error;
}

/* The keys of the sites that grow fastest. The caller clears the set. */
static struct intern growing_keys(const struct profile *profile, const char *app)
{
    struct intern keys = {0};
    struct site_key key;
    struct leaks leaks = leaks_judge(profile, (struct leaks_options){0});
    for (size_t i = 0; i < leaks.growing && keys.count < USUAL_SITES; i++)
        intern_add(&keys, &key, site_index_key(&key, profile, leaks.rows[i].sums.origin, app));
    leaks_free(&leaks);
    return keys;
}

/* Keeps the rows with samples to draw that are of `site`, unless it is NULL, and in `keys`, unless it is empty. */
static size_t keep(const struct profile *profile, struct group_rows rows, const char *app, const char *site,
                   const struct intern *keys)
{
    size_t kept = 0, most = site ? HOLDERS_SITES_MAX : USUAL_SITES;
    struct site_key key;
    for (size_t i = 0; i < rows.count && kept < most; i++) {
        size_t size = site_index_key(&key, profile, rows.items[i].origin, app);
        if (rows.items[i].live.bytes > 0 && (!site || strcmp(site, key.site) == 0) &&
            (keys->count == 0 || intern_find(keys, &key, size, &(uint32_t){0})))
            rows.items[kept++] = rows.items[i];
    }
    return kept;
}

struct group_rows holders_sites_choose(const struct profile *profile, struct holders_question question, char **error)
{
    char site[SITE_TEXT_SIZE] = "the JVM";
    struct group_rows rows = rows_of(profile, question.app);
    *error = question.site ? find_site(profile, rows, question, site) : NULL;
    struct intern keys = question.site ? (struct intern){0} : growing_keys(profile, question.app);
    size_t kept = *error ? 0 : keep(profile, rows, question.app, question.site ? site : NULL, &keys);
    bool grew = keys.count > 0;
    intern_clear(&keys);
    rows.count = kept == 0 && grew ? keep(profile, rows, question.app, NULL, &keys) : kept;
    if (rows.count == 0 && !*error)
        *error = memory_format("%s has no live samples, so there is nothing to search for; what was allocated since "
                               "the last collection counts once it has survived one, which --gc forces",
                               site);
    return rows;
}
