#include "profile/holders/holders_path.h"
#include "profile/holders/holders_sites.h"
#include "profile/util/memory.h"
#include "tools/cli/command.h"
#include "tools/client/target.h"
#include "tools/json/emit.h"
#include "tools/json/subject_json.h"
#include "tools/text/holders_text.h"
#include "tools/text/subject_text.h"
#include "wire/max_pause.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    USUAL_CHAINS = 5 /* for each site */
};

/* Says so before anything is paused if there is nothing to search for. A collection may yet bring live samples. */
static int check_question(const struct profile *profile, const struct options *options)
{
    struct holders_question question = {options->text[OPTION_SITE], options->text[OPTION_APP]};
    char *error = NULL;
    if (options->text[OPTION_GC])
        error = holders_sites_check(profile, question);
    else
        free(holders_sites_choose(profile, question, &error).items);
    int status = error ? message_failed("%s", error) : EXIT_DONE;
    free(error);
    return status;
}

static int ask(const struct options *options, const struct jvm_info *facts)
{
    uint64_t pause_ms = options->text[OPTION_MAX_PAUSE] ? options->number[OPTION_MAX_PAUSE] : WIRE_PAUSE_USUAL_MS;
    bool collect = options->text[OPTION_GC];
    message("this will pause %s (pid %" PRId64 ") %sbriefly, or for up to %" PRIu64 " ms if it can't fork", facts->name,
            facts->pid, collect ? "for a collection, and then " : "", pause_ms);
    const char *dir = options_socket_dir(options);
    int status = collect ? client_collect((struct request){.dir = dir, .jvm = facts->id}) : EXIT_DONE;
    char *site = client_parameter("site", options->text[OPTION_SITE]);
    char *app = client_parameter("app", options->text[OPTION_APP]);
    char *query = memory_format("%s%s", site, app);
    if (status == EXIT_DONE)
        status = client_census((struct request){.dir = dir, .route = "/v1/holders", .jvm = facts->id, .query = query},
                               pause_ms);
    free(query);
    free(app);
    free(site);
    return status;
}

/* Replaces `*profile` with one that has the result. */
static int search(const struct options *options, struct profile **profile)
{
    const struct jvm_info facts = (*profile)->facts;
    int status = check_question(*profile, options);
    if (status == EXIT_DONE)
        status = ask(options, &facts);
    if (status != EXIT_DONE)
        return status;
    profile_free(*profile);
    *profile = NULL;
    return client_profile(options_socket_dir(options), facts.id, profile);
}

static int show(const struct profile *profile, const struct options *options, bool searched)
{
    if (!profile->holders)
        return message_failed("%s has no saved search for holders, and only a running JVM can be searched",
                              options->target ? options->target : profile->facts.name);
    struct subject subject = subject_open(profile, NULL);
    struct holders_view view = holders_view_open(profile);
    size_t most = options_most_rows(options, USUAL_CHAINS);
    if (options->text[OPTION_JSON]) {
        emit_print(subject_json(&subject, holders_json(view.holders, most)), stdout);
    } else {
        subject_text_heading(&subject, stdout);
        holders_text_print(&view, most, stdout);
    }
    fflush(stdout);
    if (searched)
        message("%s", view.pauses);
    else
        message("this is the whole saved result, so nothing was paused now; that search %s", view.pauses);
    holders_view_close(&view);
    subject_close(&subject);
    return EXIT_DONE;
}

static int holders(const struct options *options)
{
    struct options reading = *options;
    if (!target_is_file(options->target))
        reading.text[OPTION_GC] = NULL; /* not before the site is known to be good */
    struct profile *profile = NULL;
    int status = target_profile(&reading, &profile);
    bool running = status == EXIT_DONE && target_is_running(options, profile);
    if (running)
        status = search(options, &profile);
    if (status == EXIT_DONE)
        status = show(profile, options, running);
    profile_free(profile);
    return status;
}

const struct command cmd_holders = {
    .name = "holders",
    .summary = "find the fields that keep a site's objects alive; one short pause",
    .details = "Prints the chains of references from a root to the objects of the growing sites,\n"
               "or else of the largest, each with its share of the site's live bytes. It takes\n"
               "a census, which pauses the JVM only to fork. Where a fork is not possible, the\n"
               "heap is walked inside the pause, if that fits --max-pause. For a file or an\n"
               "ended JVM it shows the saved result.",
    .syntax = {OPERANDS_TARGET, TAKES(SITE) | TAKES(MAX_PAUSE) | TAKES(GC) | TAKES(APP) | TAKES(ROWS) | TAKES_CLIENT},
    .run = holders,
};
