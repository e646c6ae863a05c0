#include "agent/fork/cgroup.h"

#include "agent/fork/proc_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NO_LIMIT (UINT64_C(1) << 60) /* version 1 writes "none" as a number above this */

enum stat_key {
    INACTIVE,
    ACTIVE,
    DIRTY,
    WRITEBACK,
    MAPPED,
    SHARED,
    INHERITED_LIMIT,
    STAT_KEYS
};

static const char *const keys_1[STAT_KEYS] = {"total_inactive_file",      "total_active_file", "total_dirty",
                                              "total_writeback",          "total_mapped_file", "total_shmem",
                                              "hierarchical_memory_limit"};
static const char *const keys_2[STAT_KEYS] = {
    "inactive_file", "active_file", "file_dirty", "file_writeback", "file_mapped", "shmem", ""};

struct search {
    struct cgroup *cgroup;
    const char *root;
    char path[PATH_MAX]; /* in the hierarchy */
    bool exact;          /* a mount was found that has that path */
};

static bool lists_memory(char *list)
{
    while (list) {
        if (strcmp(strsep(&list, ","), "memory") == 0)
            return true;
    }
    return false;
}

/* "4:memory:/a/b", or "0::/a/b". Where both versions are in use, the first has the controller. */
static void take_membership(void *context, char *line)
{
    struct search *search = context;
    strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    if (!line || search->cgroup->version_1)
        return;
    bool unified = !*controllers;
    search->cgroup->version_1 = lists_memory(controllers);
    if (unified || search->cgroup->version_1)
        snprintf(search->path, sizeof search->path, "%s", strcmp(line, "/") == 0 ? "" : line);
}

/* The kernel writes a space in a path as \040. */
static char *unescape(char *path)
{
    char *to = path;
    for (const char *from = path; *from; to++) {
        bool escaped = *from == '\\' && strspn(from + 1, "01234567") >= 3;
        *to = (char)(escaped ? (from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0') : *from);
        from += escaped ? 4 : 1;
    }
    *to = '\0';
    return path;
}

/* "40 36 0:36 /a /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory" has the group /a at that mount point. */
static void take_mount(void *context, char *line)
{
    struct search *search = context;
    struct cgroup *cgroup = search->cgroup;
    char *rest = strstr(line, cgroup->version_1 ? " - cgroup " : " - cgroup2 ");
    if (!rest || search->exact || (cgroup->version_1 && !lists_memory(strrchr(rest, ' ') + 1)))
        return;
    for (int field = 0; field < 3; field++)
        strsep(&line, " ");
    char *top = strsep(&line, " "), *mount = strsep(&line, " ");
    if (!line)
        return;
    size_t length = strcmp(unescape(top), "/") == 0 ? 0 : strlen(top);
    const char *below = search->path + length;
    /* In a cgroup namespace either path may lead out of sight. The mount's own group is then the best guess. */
    search->exact = strncmp(search->path, top, length) == 0 && (*below == '/' || !*below) && !strstr(below, "/..");
    cgroup->mount_length = strlen(search->root) + strlen(unescape(mount));
    if (snprintf(cgroup->folder, PATH_MAX, "%s%s%s", search->root, mount, search->exact ? below : "") >= PATH_MAX)
        *cgroup->folder = '\0';
}

void cgroup_find(struct cgroup *cgroup, const char *root)
{
    *cgroup = (struct cgroup){0};
    struct search search = {.cgroup = cgroup, .root = root};
    if (proc_file_lines(root, "proc/self/cgroup", take_membership, &search))
        proc_file_lines(root, "proc/self/mountinfo", take_mount, &search);
}

static uint64_t less(uint64_t amount, uint64_t part)
{
    return amount > part ? amount - part : 0;
}

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static void apply(struct cgroup_room *nearest, uint64_t limit, const char *folder, const char *usage, uint64_t cache)
{
    uint64_t used = limit < NO_LIMIT ? proc_file_number(folder, usage) : UINT64_MAX;
    uint64_t room = less(limit, less(used, cache));
    if (used != UINT64_MAX && room < nearest->room)
        *nearest = (struct cgroup_room){room, limit};
}

static void read_group(struct cgroup_room *nearest, const char *folder, bool version_1, bool highest)
{
    /* Above memory.high the kernel slows the program down, which is harm too. */
    uint64_t limit = version_1 ? proc_file_number(folder, "memory.limit_in_bytes")
                               : least(proc_file_number(folder, "memory.max"), proc_file_number(folder, "memory.high"));
    if (limit >= NO_LIMIT && !(version_1 && highest))
        return;
    uint64_t stat[STAT_KEYS] = {[INHERITED_LIMIT] = UINT64_MAX};
    proc_file_values(folder, "memory.stat", version_1 ? keys_1 : keys_2, STAT_KEYS, stat);
    /* Mapped files are in use: the JVM's own code is among them. Shared memory counts as mapped, but not as cache. */
    uint64_t cache =
        less(stat[INACTIVE] + stat[ACTIVE], stat[DIRTY] + stat[WRITEBACK] + less(stat[MAPPED], stat[SHARED]));
    apply(nearest, least(limit, stat[INHERITED_LIMIT]), folder, version_1 ? "memory.usage_in_bytes" : "memory.current",
          cache);
    if (version_1)
        apply(nearest, proc_file_number(folder, "memory.memsw.limit_in_bytes"), folder, "memory.memsw.usage_in_bytes",
              cache);
}

struct cgroup_room cgroup_room(const struct cgroup *cgroup)
{
    struct cgroup_room nearest = {UINT64_MAX, UINT64_MAX};
    char folder[PATH_MAX];
    for (char *end = stpcpy(folder, cgroup->folder); end && end > folder; end = strrchr(folder, '/')) {
        *end = '\0';
        bool highest = (size_t)(end - folder) <= cgroup->mount_length;
        read_group(&nearest, folder, cgroup->version_1, highest);
        if (highest)
            break;
    }
    return nearest;
}
