#include "profile/util/memory.h"
#include "tools/cli/agent_options.h"
#include "tools/cli/command.h"
#include "tools/cli/layout.h"
#include "tools/client/client.h"
#include "tools/json/emit.h"
#include "tools/launch/attachable.h"
#include "tools/launch/container.h"
#include "tools/launch/installed.h"
#include "tools/launch/jattach.h"
#include "tools/launch/process.h"
#include "wire/quantity.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* A new string: the daemon's folder as the JVM must name it. Says why if it returns NULL. */
static char *folder_for_jvm(int pid, const char *dir)
{
    char *real = realpath(dir, NULL);
    if (!real && *dir == '/')
        return memory_format("%s", dir); /* a daemon may make it later */
    char *found = real ? process_find_folder(pid, real) : NULL;
    if (!real)
        message("there is no folder %s; start heapsampled first, or give the whole path", dir);
    else if (!found)
        found = container_lend_socket(pid, real);
    free(real);
    return found;
}

static int load(const struct attachable *jvm, const char *library, const char *given, const char *dir)
{
    int pid = jvm->process.pid;
    char *folder = folder_for_jvm(pid, dir);
    if (!folder)
        return EXIT_FAILED;
    char *all = memory_format("%s%sdir=%s", given, *given ? "," : "", folder);
    int status = strchr(folder, ',') ? message_usage("the agent can't take a folder with a comma, as in %s", folder)
                                     : agent_options_check(all, NULL);
    int answer = 0;
    if (status == EXIT_DONE)
        status = container_load(jvm, library, all, &answer);
    if (status == EXIT_DONE)
        status = jattach_explain(pid, answer);
    free(all);
    free(folder);
    return status;
}

static int wait_until_listed(const char *dir, int pid, struct summary **jvm)
{
    if (!client_can_connect(dir)) {
        message("there is no daemon at %s yet; the agent samples, and connects once heapsampled runs", dir);
        return EXIT_DONE;
    }
    return client_await_jvm(dir, pid, jvm);
}

static int report(const struct options *options, const char *dir, int pid)
{
    struct summary *jvm = NULL;
    int status = wait_until_listed(dir, pid, &jvm);
    if (status == EXIT_DONE && options->text[OPTION_JSON])
        emit_print(json_pack("{s:i, s:b, s:o?}", "pid", pid, "listed", jvm != NULL, "jvm",
                             jvm ? summary_entry_json(jvm) : NULL),
                   stdout);
    else if (status == EXIT_DONE)
        layout_paragraph(stdout, 0, "Attached to pid %d. 'heapsamplectl top %d' shows what it allocates from now on.",
                         pid, pid);
    summary_free(jvm);
    return status;
}

static int attach_with(const struct options *options, int pid, const char *given, const char *dir)
{
    char *library = installed_agent();
    struct attachable found;
    int status = library ? attachable_check(pid, library, ATTACHABLE_TO_SAMPLE, &found) : EXIT_FAILED;
    if (status == EXIT_DONE)
        status = load(&found, library, given, dir);
    free(library);
    return status == EXIT_DONE ? report(options, dir, pid) : status;
}

/* dir= in --agent names another daemon's folder, unless it is just what the JVM calls the usual one. */
static const char *choose_dir(const struct options *options, int pid, const char *agent_dir)
{
    const char *usual = options_socket_dir(options);
    char *inside = process_find_folder(pid, usual);
    bool same = inside && strcmp(inside, agent_dir) == 0;
    free(inside);
    return same || options->text[OPTION_SOCKET_DIR] ? usual : agent_dir;
}

static int attach(const struct options *options)
{
    uint64_t pid = 0;
    if (!options->target || !wire_parse_count(options->target, INT_MAX, &pid) || pid == 0)
        return message_usage("attach needs the pid of a JVM, as in 'heapsamplectl attach 4242'");
    const char *given = options->text[OPTION_AGENT] ? options->text[OPTION_AGENT] : "";
    char *dir = NULL;
    int status = agent_options_check(given, &dir);
    if (status == EXIT_DONE)
        status = attach_with(options, (int)pid, given, choose_dir(options, (int)pid, dir));
    free(dir);
    return status;
}

const struct command cmd_attach = {
    .name = "attach",
    .summary = "load the agent into a running JVM",
    .details = "Loads the agent into the running JVM with that pid, through jattach, and waits\n"
               "until the daemon lists it. Objects from before are not seen. A process that is\n"
               "not a JVM, or that can't take the agent, is refused and gets no signal.",
    .syntax = {OPERANDS_PID, TAKES(AGENT) | TAKES_CLIENT},
    .run = attach,
};
