#include "tools/cli/command.h"
#include "tools/client/target.h"
#include "tools/cmd/diagnose_watch.h"
#include "tools/cmd/growth_check.h"
#include "tools/cmd/output.h"
#include "tools/json/diagnose_json.h"
#include "tools/json/emit.h"
#include "tools/text/diagnose_text.h"

#include <stdlib.h>

static int examine(const struct options *options, struct profile **profile, struct diagnose_watch *watch)
{
    struct borrowed borrowed;
    int status = borrow_jvm(&borrowed, options_socket_dir(options), options->target);
    if (status == EXIT_DONE)
        status = diagnose_watch(&borrowed, options, profile, watch);
    borrow_end(&borrowed);
    return status;
}

/* A file that can't be written must not cost the answer. */
static int answer(const struct profile *profile, const struct diagnose_watch *watch, const struct options *options)
{
    struct saved saved = {0};
    int status = output_save(profile, options, &saved);
    struct diagnose_view view = diagnose_view_open(profile, watch, options);
    if (options->text[OPTION_JSON])
        emit_print(diagnose_json(&view, saved.path), stdout);
    else
        diagnose_text_print(&view, stdout);
    fflush(stdout);
    if (saved.path && !options->text[OPTION_JSON])
        save_print(&saved, stderr);
    if (status == EXIT_DONE)
        status = growth_check(&view.leaks.verdict, options, false);
    diagnose_view_close(&view);
    free(saved.path);
    return status;
}

static int diagnose(const struct options *options)
{
    if (target_is_file(options->target))
        return message_usage("diagnose watches a running JVM, so give its pid; 'heapsamplectl leaks' judges a file");
    struct profile *profile = NULL;
    struct diagnose_watch watch = {0};
    int status = output_check(options, "answer");
    if (status == EXIT_DONE)
        status = examine(options, &profile, &watch);
    if (status == EXIT_DONE)
        status = answer(profile, &watch, options);
    free(watch.census_refusal);
    free(watch.sampling_refusal);
    free(watch.native_refusal);
    profile_free(profile);
    return status;
}

const struct command cmd_diagnose = {
    .name = "diagnose",
    .summary = "watch any JVM for a minute, and name its leak's line and holder",
    .details = "Says what leaks, from which line, how fast, and which field holds it. Given a\n"
               "pid, it needs neither the agent nor a daemon. It samples the JVM's allocations\n"
               "while it watches, and takes up to four censuses, each with one short pause.\n"
               "Where memory outside the heap grows, it samples that too, unless --no-native\n"
               "forbids it. Where nothing grows, it shows what holds the heap.\n"
               "\n"
               "Ctrl-C answers with what there is, and so does the JVM's death. Afterwards\n"
               "sampling is as it was. -o saves a snapshot, or a page if the name ends in .html.",
    .syntax = {OPERANDS_PID, TAKES(FOR) | TAKES(OUTPUT) | TAKES(FORCE) | TAKES(LONG_PAUSE) | TAKES(FAIL_ON_GROWTH) |
                                 TAKES(APP) | TAKES(NO_NATIVE) | TAKES_CLIENT},
    .run = diagnose,
};
