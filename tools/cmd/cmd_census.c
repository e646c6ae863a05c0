#include "tools/cli/command.h"
#include "tools/client/target.h"
#include "tools/cmd/output.h"
#include "tools/json/census_json.h"
#include "tools/json/emit.h"
#include "tools/launch/borrow.h"
#include "tools/launch/process.h"
#include "tools/text/census_text.h"

#include <stdlib.h>

enum {
    BY_CLASS = 1 /* among the choices of --by */
};

/* Takes a census first if the JVM is running. */
static int profile_with_census(const struct options *options, struct profile **profile)
{
    struct borrowed borrowed;
    int status = borrow_jvm(&borrowed, options_socket_dir(options), options->target);
    if (status == EXIT_DONE && jvm_info_is_running(&borrowed.jvm->facts))
        status =
            client_census((struct request){.dir = borrowed.dir, .route = "/v1/census", .jvm = borrowed.jvm->facts.id},
                          options->number[OPTION_LONG_PAUSE]);
    if (status == EXIT_DONE)
        status = client_profile(borrowed.dir, borrowed.jvm->facts.id, profile);
    if (status != EXIT_DONE && borrowed.visiting && borrowed.jvm && !process_runs_jvm((int)borrowed.jvm->facts.pid))
        message("nothing is kept of that JVM, since its daemon was only this command's");
    borrow_end(&borrowed);
    return status;
}

static int choose(const struct profile *profile, const struct options *options, const struct census **census)
{
    const struct censuses *all = &profile->censuses;
    const char *name = options->target ? options->target : profile->facts.name;
    uint64_t back = options->text[OPTION_SAVED] ? options->number[OPTION_SAVED] : 1;
    if (all->count == 0)
        return message_failed("%s has no saved census; take one of a running JVM with 'heapsamplectl census PID', "
                              "where -o FILE saves it",
                              name);
    if (back > all->count)
        return message_failed("%s has only %zu saved census%s; give --saved a smaller number", name, all->count,
                              all->count == 1 ? "" : "es");
    *census = all->items[all->count - back];
    return EXIT_DONE;
}

static void show(const struct profile *profile, const struct census *census, const struct options *options,
                 const char *file)
{
    struct census_view view =
        census_view_open(profile, census,
                         (struct census_view_options){.by_class = options->number[OPTION_BY_CENSUS] == BY_CLASS,
                                                      .most_rows = options_most_rows(options, CENSUS_VIEW_SCREEN),
                                                      .whole_paths = options->text[OPTION_WHOLE_PATHS]});
    if (options->text[OPTION_JSON]) {
        json_t *json = census_json(&view);
        if (file)
            json_object_set_new(json, "file", emit_text(file));
        emit_print(json, stdout);
    } else {
        census_text_print(&view, stdout);
    }
    fflush(stdout);
    census_view_close(&view);
}

static int census(const struct options *options)
{
    int status = output_check(options, "census");
    struct profile *profile = NULL;
    if (status == EXIT_DONE && (target_is_file(options->target) || options->text[OPTION_SAVED]))
        status = target_profile(options, &profile);
    else if (status == EXIT_DONE)
        status = profile_with_census(options, &profile);
    const struct census *chosen = NULL;
    if (status == EXIT_DONE)
        status = choose(profile, options, &chosen);
    struct saved saved = {0};
    if (status == EXIT_DONE) {
        status = output_save(profile, options, &saved);
        show(profile, chosen, options, saved.path);
    }
    if (saved.path && !options->text[OPTION_JSON])
        save_print(&saved, stderr);
    free(saved.path);
    profile_free(profile);
    return status;
}

const struct command cmd_census = {
    .name = "census",
    .summary = "show what holds the whole heap, exactly; one short pause",
    .details = "Counts every reachable object, and prints the paths from GC roots that hold the\n"
               "most, with what clearing each would free. The JVM pauses only to fork; the copy\n"
               "is walked while the program runs on. Where a fork is not possible, it says why\n"
               "and how long a pause it would need, which --max-pause accepts.\n"
               "\n"
               "Given a pid, it needs neither the agent nor a daemon, and leaves sampling as it\n"
               "is. -o saves a snapshot, or a page if the name ends in .html. For a file or an\n"
               "ended JVM it shows the last saved census.",
    .syntax = {OPERANDS_TARGET, TAKES(OUTPUT) | TAKES(FORCE) | TAKES(LONG_PAUSE) | TAKES(SAVED) | TAKES(BY_CENSUS) |
                                    TAKES(WHOLE_PATHS) | TAKES(ROWS) | TAKES_CLIENT},
    .run = census,
};
