#include "profile/summary.h"
#include "tools/command.h"
#include "tools/save.h"
#include "tools/target.h"
#include "tools/view.h"

#include <stdlib.h>

static void print_json(const struct profile *profile, const struct saved *saved)
{
    json_t *reply = summary_json(profile);
    json_object_set_new(reply, "file", view_path(saved->path));
    json_object_set_new(reply, "file_bytes", saved->bytes >= 0 ? json_integer(saved->bytes) : json_null());
    json_object_set_new(reply, "write_ms", json_integer(estimate_round(saved->ms)));
    view_dump(reply, stdout);
    json_decref(reply);
}

static void print_text(const struct profile *profile, const struct saved *saved, FILE *out)
{
    save_print(saved, out);
    fflush(out);
    if (!facts_have_live(&profile->facts))
        VIEW_NOTE(stderr, "no collection had run, so nothing counts as live, and VisualVM and jhat will show no sites; "
                          "on a running JVM, --gc forces one.");
    json_t *summary = summary_json(profile);
    view_print_caveats(summary, stderr);
    json_decref(summary);
}

static int snapshot(const struct options *options)
{
    struct destination destination = {
        .output = options->text[OPTION_OUTPUT],
        .force = options->text[OPTION_FORCE],
        .gc_forced = options->text[OPTION_GC],
    };
    if (save_is_stdout(destination) && options->text[OPTION_JSON])
        return message_usage("--json and -o - both need standard output; give -o FILE");
    struct profile *profile = NULL;
    struct saved saved = {0};
    int status = save_check(destination);
    if (status == EXIT_DONE)
        status = target_profile(options, &profile);
    if (status == EXIT_DONE)
        status = save_snapshot(profile, destination, &saved);
    if (status == EXIT_DONE && options->text[OPTION_JSON])
        print_json(profile, &saved);
    else if (status == EXIT_DONE)
        print_text(profile, &saved, save_is_stdout(destination) ? stderr : stdout);
    free(saved.path);
    profile_free(profile);
    return status;
}

const struct command cmd_snapshot = {
    .name = "snapshot",
    .summary = "write a file for VisualVM, jhat or these commands",
    .details = "Writes the profile as an HPROF file, with no object contents. Its name is\n"
               "java_pid<pid>.hprof, numbered when taken, unless -o gives one. '-o -' writes to\n"
               "standard output.",
    .syntax = {OPERANDS_TARGET, TAKES(OUTPUT) | TAKES(FORCE) | TAKES(FORMAT) | TAKES(GC) | TAKES(PEAK) | TAKES_CLIENT},
    .run = snapshot,
};
