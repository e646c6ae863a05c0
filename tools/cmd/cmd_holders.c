#include "profile/holders/holders_sites.h"
#include "profile/util/memory.h"
#include "tools/cli/command.h"
#include "tools/client/target.h"
#include "tools/view/holders_view.h"
#include "wire/max_pause.h"

#include <inttypes.h>
#include <stdlib.h>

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

static int post(const struct options *options, const struct jvm_info *facts, struct request request, json_t **reply)
{
    request.dir = options_socket_dir(options);
    request.jvm = facts->id;
    request.post = true;
    json_decref(*reply);
    *reply = NULL;
    return client_json(request, reply);
}

/* Sets `*unsaved` if the daemon has kept an earlier result in place of this one. */
static int ask(const struct options *options, const struct jvm_info *facts, bool *unsaved)
{
    uint64_t pause_ms = options->text[OPTION_MAX_PAUSE] ? options->number[OPTION_MAX_PAUSE] : WIRE_PAUSE_USUAL_MS;
    bool collect = options->text[OPTION_GC];
    message("this will pause %s (pid %" PRId64 ") %sa few times, each for at most about %" PRIu64 " ms", facts->name,
            facts->pid, collect ? "for a collection, and then " : "", pause_ms);
    json_t *reply = NULL;
    int status = collect
                     ? post(options, facts, (struct request){.route = "/v1/gc", .timeout_s = CLIENT_PAUSE_S}, &reply)
                     : EXIT_DONE;
    char *site = client_parameter("site", options->text[OPTION_SITE]);
    char *app = client_parameter("app", options->text[OPTION_APP]);
    char *query = memory_format("&max_pause=%" PRIu64 "%s%s", pause_ms, site, app);
    struct request request = {
        .route = "/v1/holders", .query = query, .timeout_s = wire_search_seconds(pause_ms) + CLIENT_AGENT_S};
    if (status == EXIT_DONE)
        status = post(options, facts, request, &reply);
    *unsaved = json_is_false(json_object_get(reply, "saved"));
    json_decref(reply);
    free(query);
    free(app);
    free(site);
    return status;
}

/* Replaces `*profile` with one that has the result. */
static int search(const struct options *options, struct profile **profile)
{
    const struct jvm_info facts = (*profile)->facts;
    bool unsaved = false;
    int status = check_question(*profile, options);
    if (status == EXIT_DONE)
        status = ask(options, &facts, &unsaved);
    if (status != EXIT_DONE)
        return status;
    if (unsaved)
        message("this result is partial, so the saved one stays the last complete search; 'heapsamplectl leaks' shows "
                "that");
    profile_free(*profile);
    *profile = NULL;
    struct request request = {
        .dir = options_socket_dir(options), .jvm = facts.id, .query = unsaved ? "&partial=1" : NULL};
    return client_snapshot(request, profile);
}

static int show(const struct profile *profile, const struct options *options, bool searched)
{
    if (!profile->holders)
        return message_failed("%s has no saved search for holders, and only a running JVM can be searched",
                              options->target ? options->target : profile->facts.name);
    holders_view_print(profile, options, stdout);
    fflush(stdout);
    char *pauses = holders_view_pauses(profile->holders);
    if (searched)
        message("%s", pauses);
    else
        message("this is the whole saved result, so nothing was paused now; that search %s", pauses);
    free(pauses);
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
    .summary = "find the fields that keep a site's objects alive; pauses the JVM",
    .details = "Prints the chains of references from a root to the objects of the growing sites,\n"
               "or else of the largest, each with its share of the site's live bytes. It pauses\n"
               "the JVM a few times. For a file or an ended JVM it shows the saved result.",
    .syntax = {OPERANDS_TARGET, TAKES(SITE) | TAKES(MAX_PAUSE) | TAKES(GC) | TAKES(APP) | TAKES(ROWS) | TAKES_CLIENT},
    .run = holders,
};
