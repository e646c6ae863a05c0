/* The memory limits of this process's cgroup and of its ancestors, in version 1 or 2. Nothing here calls malloc. */
#ifndef AGENT_FORK_CGROUP_H
#define AGENT_FORK_CGROUP_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cgroup {
    char folder[PATH_MAX]; /* empty if the memory controller is not mounted */
    size_t mount_length;   /* the part of that which is the mount point: the highest ancestor that can be seen */
    bool version_1;
};

/* `root` goes before every path. It is empty but in tests. */
void cgroup_find(struct cgroup *cgroup, const char *root);

/* Of the limit that is nearest. Cache that the kernel can drop at once is room. Both are UINT64_MAX with no limit. */
struct cgroup_room {
    uint64_t room, limit;
};
struct cgroup_room cgroup_room(const struct cgroup *cgroup);

#endif
