#include "tools/launch/borrow.h"

#include "profile/util/memory.h"
#include "profile/util/text.h"
#include "tools/cli/message.h"
#include "tools/client/client.h"
#include "tools/launch/attachable.h"
#include "tools/launch/container.h"
#include "tools/launch/installed.h"
#include "tools/launch/jattach.h"
#include "tools/launch/process.h"
#include "wire/quantity.h"
#include "wire/socket_path.h"
#include "wire/visit.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Whether the target means one of the daemon's JVMs. The pid of an ended one may be another JVM's by now. */
static int is_listed(const char *dir, const char *target, int pid, bool *listed)
{
    struct client_list list;
    int status = client_list(dir, &list);
    for (size_t i = 0; i < list.jvms.count; i++) {
        const struct jvm_info *facts = &list.jvms.items[i]->facts;
        *listed |= strcmp(facts->id, target) == 0 || strcmp(facts->name, target) == 0 ||
                   (facts->pid == pid && (jvm_info_is_running(facts) || !process_runs_jvm(pid)));
    }
    for (size_t i = 0; i < list.incidents.count; i++)
        *listed |= strcmp(list.incidents.items[i]->facts.id, target) == 0;
    client_list_clear(&list);
    return status;
}

/* A new string: the agent's option that makes `dir` its own daemon's folder, or "" if that can't be one. */
static char *home_option(int pid, const char *dir)
{
    struct sockaddr_un address;
    char *real = realpath(dir, NULL);
    char *seen = real ? process_find_folder(pid, real) : NULL;
    const char *folder = seen ? seen : real ? real : dir;
    bool usable = *folder == '/' && !strchr(folder, ',') && wire_socket_address(&address, folder, WIRE_AGENT_SOCKET);
    char *option = memory_format("%s%s", usable ? ",dir=" : "", usable ? folder : "");
    free(seen);
    free(real);
    return option;
}

static bool is_same_folder(const char *dir, const struct stat *other)
{
    struct stat own;
    return stat(dir, &own) == 0 && own.st_dev == other->st_dev && own.st_ino == other->st_ino;
}

/* A new string: how a person would name the folder that the process calls `home`. */
static char *name_home(int pid, const char *home)
{
    char clean[PATH_MAX];
    text_clean(clean, sizeof clean, home, strlen(home));
    char *seen = process_find_folder(pid, home);
    char *name = seen && strcmp(seen, home) == 0 ? memory_format("%s", clean) : process_path(pid, clean);
    free(seen);
    return name;
}

/* Goes to the daemon that the agent is connected to. Root does not go unasked where the JVM's user could lead it. */
static int follow_home(struct borrowed *borrowed, const struct process *process, const char *dir, int home_file)
{
    int pid = process->pid;
    char home[PATH_MAX] = "";
    struct stat folder, control;
    if (pread(home_file, home, sizeof home - 1, 0) <= 0)
        return message_failed("pid %d is connected to a daemon, and does not tell where; give its folder with "
                              "--socket-dir",
                              pid);
    borrowed->home = process_open_folder(pid, home);
    bool found = borrowed->home >= 0 && fstat(borrowed->home, &folder) == 0;
    if (found && is_same_folder(dir, &folder)) {
        borrowed->dir = memory_format("%s", dir);
        return EXIT_DONE;
    }
    bool safe = found && (process->uid == geteuid() ||
                          (folder.st_uid != process->uid && !(folder.st_mode & (S_IWGRP | S_IWOTH))));
    borrowed->dir = memory_format("/proc/self/fd/%d", borrowed->home);
    bool usable = safe && fstatat(borrowed->home, WIRE_CONTROL_SOCKET, &control, AT_SYMLINK_NOFOLLOW) == 0 &&
                  S_ISSOCK(control.st_mode) && client_can_connect(borrowed->dir);
    char *name = name_home(pid, home);
    if (usable)
        message("pid %d is connected to the daemon at %s, so that one is asked", pid, name);
    else
        message("pid %d is connected to another daemon; give '--socket-dir %s'", pid, name);
    free(name);
    return usable ? EXIT_DONE : EXIT_FAILED;
}

static int follow_answer(struct borrowed *borrowed, const struct process *process, const char *dir, int home_file,
                         int answer)
{
    const struct private_folder *folder = &borrowed->daemon.folder;
    switch (answer) {
    case WIRE_VISIT_DONE:
        borrowed->visiting = true;
        borrowed->dir = memory_format("%s", folder->path);
        return EXIT_DONE;
    case WIRE_VISIT_AT_HOME:
        private_daemon_stop(&borrowed->daemon);
        return follow_home(borrowed, process, dir, home_file);
    case WIRE_VISIT_UNREACHABLE:
        return message_failed("the agent in pid %d can't connect to %s/" WIRE_AGENT_SOCKET "; a sandbox must let the "
                              "JVM use Unix sockets there",
                              process->pid, folder->jvm_path);
    case JATTACH_LOADED_ALREADY:
        return message_failed("pid %d has an agent of an earlier release, or one that could not start; restart the JVM "
                              "to load this one",
                              process->pid);
    default:
        return jattach_explain(process->pid, answer);
    }
}

/* Only the agent knows whether it has a daemon, so a private one is made ready in any case. */
static int invite(struct borrowed *borrowed, const struct attachable *found, const char *library, const char *dir)
{
    const struct process *process = &found->process;
    const struct private_folder *folder = &borrowed->daemon.folder;
    private_daemon_stop_on_signals(&borrowed->daemon);
    if (!private_daemon_start(&borrowed->daemon, process->pid))
        return EXIT_FAILED;
    int home_file = openat(folder->fd, WIRE_VISIT_HOME_FILE, O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (home_file < 0)
        return message_failed("can't make a file in %s: %s", folder->jvm_path, strerror(errno));
    char *home = home_option(process->pid, dir);
    char *options = memory_format(WIRE_VISIT_OPTION "%s%s", folder->jvm_path, home);
    int answer = 0;
    int status =
        private_folder_share(folder, process->uid, (const char *[]){WIRE_AGENT_SOCKET, WIRE_VISIT_HOME_FILE, NULL})
            ? container_load(found, library, options, &answer)
            : EXIT_FAILED;
    if (status == EXIT_DONE && !found->has_agent && answer >= 0 && answer != WIRE_VISIT_BUSY)
        message("loaded the agent into pid %d; it stays there, and does not sample once this command ends",
                process->pid);
    if (status == EXIT_DONE)
        status = follow_answer(borrowed, process, dir, home_file, answer);
    free(options);
    free(home);
    close(home_file);
    return status;
}

static int reach(struct borrowed *borrowed, const char *dir, int pid)
{
    struct attachable found;
    char *library = installed_agent();
    int status = library ? attachable_check(pid, library, ATTACHABLE_TO_VISIT, &found) : EXIT_FAILED;
    if (status == EXIT_DONE)
        status = invite(borrowed, &found, library, dir);
    free(library);
    return status == EXIT_DONE ? client_await_jvm(borrowed->dir, pid, &borrowed->jvm) : status;
}

int borrow_jvm(struct borrowed *borrowed, const char *dir, const char *target)
{
    *borrowed = (struct borrowed){.home = -1};
    uint64_t pid = 0;
    bool is_pid = target && wire_parse_count(target, INT_MAX, &pid) && pid > 0;
    if (!is_pid && client_is_absent(dir))
        return message_failed("there is no daemon at %s, so give the pid of a JVM; 'pgrep -a java' may show it", dir);
    bool listed = !is_pid;
    int status = is_pid && client_can_connect(dir) ? is_listed(dir, target, (int)pid, &listed) : EXIT_DONE;
    if (status != EXIT_DONE || !listed)
        return status == EXIT_DONE ? reach(borrowed, dir, (int)pid) : status;
    borrowed->dir = memory_format("%s", dir);
    struct request request = {.dir = dir, .route = "/v1/status", .jvm = target, .timeout_s = CLIENT_QUICK_S};
    return client_summary(request, &borrowed->jvm);
}

void borrow_end(struct borrowed *borrowed)
{
    private_daemon_stop(&borrowed->daemon);
    if (borrowed->home >= 0)
        close(borrowed->home);
    summary_free(borrowed->jvm);
    free(borrowed->dir);
}
