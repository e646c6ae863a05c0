#include "profile/memory.h"
#include "tools/child.h"
#include "tools/client.h"
#include "tools/command.h"
#include "tools/installed.h"
#include "tools/private_daemon.h"
#include "tools/save.h"
#include "tools/top.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    USUAL_ROWS = 10,
    POLL_US = 20000,
    POLLS_AFTER_A_FAILURE = 15,
    POLLS = 100,
};

/* Ours goes first, because of two loads of the agent the first one counts. */
static int inject_agent(const char *agent, const char *agent_options, const char *dir)
{
    char *flag = memory_format("-agentpath:%s=%s%sdir=%s", agent, agent_options, *agent_options ? "," : "", dir);
    const char *quote = strchr(flag, '"') ? "'" : strpbrk(flag, "' \t\n") ? "\"" : "";
    const char *before = getenv("JAVA_TOOL_OPTIONS");
    char *value = memory_format("%s%s%s%s%s", quote, flag, quote, before ? " " : "", before ? before : "");
    int status = EXIT_DONE;
    if (strchr(flag, '"') && strchr(flag, '\''))
        status = message_usage("JAVA_TOOL_OPTIONS can't hold both kinds of quote, as in %s", flag);
    else if (setenv("JAVA_TOOL_OPTIONS", value, 1) != 0)
        memory_exhausted();
    free(value);
    free(flag);
    return status;
}

static bool any_running(const json_t *jvms)
{
    for (size_t i = 0; i < json_array_size(jvms); i++) {
        if (strcmp(client_text(json_array_get(jvms, i), "state"), FACT_RUNNING) == 0)
            return true;
    }
    return false;
}

/*
 * Lists the JVMs once the daemon has read their last words, or after a short while for those that live on. A command
 * that succeeded with no JVM so far may have started one in the background.
 */
static int list_when_settled(const char *dir, bool failed, json_t **jvms)
{
    size_t known = 0;
    for (int poll = 0;; poll++) {
        int status = client_list(dir, jvms);
        size_t count = json_array_size(*jvms);
        bool settled = count == 0 ? failed && poll >= POLLS_AFTER_A_FAILURE : count == known && !any_running(*jvms);
        if (status != EXIT_DONE || settled || poll >= POLLS)
            return status;
        known = count;
        json_decref(*jvms);
        usleep(POLL_US);
    }
}

/* The profile is gone once we exit, so any place is better than none. */
static int save_somewhere(const struct profile *profile, struct destination wanted, struct saved *saved)
{
    if (save_snapshot(profile, wanted, saved) == EXIT_DONE)
        return EXIT_DONE;
    const char *folders[] = {wanted.output ? "." : NULL, getenv("TMPDIR"), "/tmp", "/var/tmp"};
    for (size_t i = 0; i < sizeof folders / sizeof folders[0]; i++) {
        if (!folders[i] || !*folders[i])
            continue;
        char *folder = memory_format("%s/", folders[i]);
        int status = save_snapshot(profile, (struct destination){.output = folder}, saved);
        free(folder);
        if (status == EXIT_DONE)
            return message_failed("saved the snapshot as %s instead", saved->path);
    }
    return EXIT_FAILED;
}

static int report_jvm(const struct options *options, const char *dir, const char *id, struct destination destination)
{
    struct profile *profile = NULL;
    if (client_profile(dir, id, &profile) != EXIT_DONE)
        return EXIT_FAILED;
    struct saved saved = {0};
    int status = save_somewhere(profile, destination, &saved);
    bool text = !options->text[OPTION_JSON];
    if (text)
        fputc('\n', stderr);
    top_print(profile, options, USUAL_ROWS, saved.path, stderr);
    if (text && strcmp(profile->facts.state, FACT_RUNNING) == 0)
        message("pid %" PRId64 " outlives the command; this is its profile so far", profile->facts.pid);
    if (text && saved.path)
        save_print(&saved, stderr);
    free(saved.path);
    profile_free(profile);
    return status;
}

/* A wrapper's other JVMs, such as a `java -version`, are the lesser ones. */
static size_t busiest(const json_t *jvms)
{
    size_t best = 0;
    for (size_t i = 1; i < json_array_size(jvms); i++) {
        if (client_number(json_array_get(jvms, i), "alloc_bytes") >
            client_number(json_array_get(jvms, best), "alloc_bytes"))
            best = i;
    }
    return best;
}

static int report(const struct options *options, const char *dir, struct destination destination, int command_status)
{
    json_t *jvms = NULL;
    if (list_when_settled(dir, command_status != 0, &jvms) != EXIT_DONE)
        return message_failed("the private daemon is gone, and the profile with it");
    if (json_array_size(jvms) == 0 && command_status != 0)
        message("no JVM connected, so there is no snapshot; '%s' ended with status %d before one did",
                options->command[0], command_status);
    else if (json_array_size(jvms) == 0)
        message("no JVM connected, so there is no snapshot; '%s' must start Java 11 or later, as this user, and keep "
                "JAVA_TOOL_OPTIONS",
                options->command[0]);
    size_t main_jvm = busiest(jvms);
    int status = EXIT_DONE;
    for (size_t i = 0; i < json_array_size(jvms); i++) {
        destination.add_pid = i != main_jvm;
        if (report_jvm(options, dir, client_text(json_array_get(jvms, i), "id"), destination) != EXIT_DONE)
            status = EXIT_FAILED;
    }
    json_decref(jvms);
    return status;
}

static int profile_command(const struct options *options, const char *agent, struct destination destination)
{
    sigset_t mask = child_hold_signals();
    struct private_daemon daemon;
    const char *agent_options = options->text[OPTION_AGENT] ? options->text[OPTION_AGENT] : "";
    int status = private_daemon_start(&daemon) ? inject_agent(agent, agent_options, daemon.dir) : EXIT_FAILED;
    if (status == EXIT_DONE && child_run(options->command, &mask, &status)) {
        int reported = report(options, daemon.dir, destination, status);
        if (status == EXIT_DONE)
            status = reported;
    }
    private_daemon_stop(&daemon);
    return status;
}

static int run(const struct options *options)
{
    struct destination destination = {.output = options->text[OPTION_OUTPUT], .force = options->text[OPTION_FORCE]};
    if (!options->command[0])
        return message_usage("run needs a command, as in 'heapsamplectl run -- java -jar app.jar'");
    if (save_is_stdout(destination))
        return message_usage("standard output belongs to the command; give -o a file or a folder");
    int status = save_check(destination);
    if (status != EXIT_DONE)
        return status;
    char *agent = installed_agent();
    status = agent ? profile_command(options, agent, destination) : EXIT_FAILED;
    free(agent);
    return status;
}

const struct command cmd_run = {
    .name = "run",
    .summary = "run a Java program, and profile it from start to end",
    .details = "Runs a command with the agent and a private daemon. At its end, also after\n"
               "Ctrl-C, writes a snapshot of each JVM that it started and prints the top sites\n"
               "to stderr. The command may be a wrapper, such as mvn or a script. It keeps its\n"
               "input, output, signals and exit status, and no collection is forced.",
    .syntax = {OPERANDS_COMMAND,
               TAKES(OUTPUT) | TAKES(FORCE) | TAKES(AGENT) | TAKES(SORT) | TAKES_GROUPING | TAKES(JSON)},
    .run = run,
};
