/*
 * Decides whether a census fits in memory. A forked child keeps the old copy of each page that the program writes, so
 * memory grows while it lives, and that counts against the container. Nothing here calls malloc.
 */
#ifndef AGENT_FORK_HEADROOM_H
#define AGENT_FORK_HEADROOM_H

#include "agent/fork/cgroup.h"

enum {
    HEADROOM_TEXT_SIZE = 200
};

struct headroom {
    const char *root;
    struct cgroup cgroup;
    bool strict;                 /* the kernel does not overcommit */
    uint64_t resident, writable; /* the JVM's private memory: what it has touched, and what it has committed */
    uint64_t processors;         /* that the JVM may use. The caller sets this after opening; else a few are assumed */
};

/* `root` goes before every path. It is empty but in tests. */
void headroom_open(struct headroom *headroom, const char *root);

/* The room under the nearest limit. It is UINT64_MAX where no file tells of any. */
struct headroom_reading {
    enum headroom_kind {
        HEADROOM_MACHINE,
        HEADROOM_CGROUP,
        HEADROOM_COMMIT,
    } kind;
    uint64_t room, limit;
};
struct headroom_reading headroom_read(const struct headroom *headroom);

/* Whether there is room to start. If not, `why` has the figures. `hugetlb` is for a heap of reserved huge pages. */
bool headroom_allows_fork(const struct headroom *headroom, uint64_t heap_used, bool hugetlb,
                          char why[HEADROOM_TEXT_SIZE]);
bool headroom_allows_walk(const struct headroom *headroom, uint64_t heap_used, char why[HEADROOM_TEXT_SIZE]);

/* Whether the program could write every page that it has, and still be clear of the limit. */
bool headroom_is_ample(const struct headroom *headroom);

/* How fast the program is using up the room. Starts zeroed. */
struct headroom_trend {
    uint64_t time_us;
    double first_room, room; /* as they would be without the child's own tables */
    double bytes_per_us;
};

struct headroom_look {
    struct headroom_reading reading;
    uint64_t time_us;
    uint64_t child_bytes; /* what the child has allocated, which comes in bursts and has a bound */
};

/* Takes a look into the trend, and returns whether the child may live on. If not, `why` has the figures. */
bool headroom_allows_child(const struct headroom *headroom, struct headroom_trend *trend, struct headroom_look look,
                           char why[HEADROOM_TEXT_SIZE]);

/* The same for a walk inside the JVM, which alone takes memory then. */
bool headroom_allows_more(const struct headroom *headroom, char why[HEADROOM_TEXT_SIZE]);

#endif
